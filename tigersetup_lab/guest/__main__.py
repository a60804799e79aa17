"""``python -m guest``: answer one action per input line until the input ends.

``python -m guest batch`` does a TigerWinLab job instead.
"""

import sys

from .agent import serve
from .context import Context
from .sessions import Sessions

if __name__ == "__main__":
    if sys.argv[1:] == ["batch"]:
        from .tigerwinlab import job

        job.run()
    else:
        serve(Context(Sessions()))
