"""``python -m guest``: answer one action per input line until the input ends.

``python -m guest batch`` does a TigerWinLab job instead.
"""

import json
import sys

from . import wire
from .agent import perform
from .context import Context


def serve() -> None:
    context = Context()
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(wire.encode(perform(context, json.loads(line))) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    if sys.argv[1:] == ["batch"]:
        from .tigerwinlab import job

        job.run()
    else:
        serve()
