"""Run wixl on the payload: ``package.py VERSION PAYLOAD OUTPUT``.

wixl takes only paths below its working folder, and WiX wants every file listed.
"""

import shutil
import subprocess
import sys
from pathlib import Path

version, payload, output = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
if not shutil.which("wixl"):
    sys.exit("wixl is missing. Install it with `sudo apt-get install wixl`.")
files = {file.name.replace("-", "_"): file.name for file in sorted((payload / "data").iterdir())}
components = "".join(
    f'<Component Id="{key}" Guid="*" Win64="yes">'
    f'<File Id="{key}" Source="data/{name}" KeyPath="yes"/></Component>'
    for key, name in files.items()
)
references = "".join(f'<ComponentRef Id="{key}"/>' for key in files)
source = Path(__file__).with_name("product.wxs").read_text(encoding="utf-8")
source = source.replace("<!-- data files -->", components)
(payload / "product.wxs").write_text(source.replace("<!-- data references -->", references))
command = ["wixl", "--arch", "x64", "-D", f"Version={version}", "-o", output, "product.wxs"]
sys.exit(subprocess.run(command, cwd=payload).returncode)
