"""Write the samples' data files: ``write_data.py VERSION FOLDER``.

There are enough of them for an interruption to land among them, and each version has one file
that the other lacks.
"""

import random
import sys
from pathlib import Path

version, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True)
(folder / f"changes-{version}.txt").write_text(f"Changes in {version}.\n")
for number in range(60):
    (folder / f"part-{number:02}.dat").write_bytes(random.Random(number).randbytes(4096) * 8)
