"""Stands in for ``pwsh -File SCRIPT ...`` on Wine, where PowerShell runs no script.

Its lab's machine is the one that it runs on: a job's agent is started right here.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

script, *words = sys.argv[sys.argv.index("-File") + 1 :]
given = dict(zip(words[::2], words[1::2], strict=False))

if script.endswith("Resolve-TigerAiCoreResource.ps1"):
    resolved = {"Path": str(Path(script).parent.parent), "PathExists": True}
    sys.stdout.buffer.write(json.dumps(resolved, ensure_ascii=False).encode("oem"))
    sys.exit()

document = {}
if "-PayloadPath" in given:
    output = Path(given["-OutputRoot"], "job")
    output.mkdir()
    places = {
        "INPUT": given["-PayloadPath"],
        "WORKSPACE": output,
        "ARTIFACTS": output,
        "RESULT": output / "result.json",
    }
    os.environ |= {f"TIGERWINLAB_JOB_{name}": str(place) for name, place in places.items()}
    agent = [sys.executable, "-B", "-X", "utf8", "-m", "guest", "batch"]
    subprocess.run(agent, cwd=r"C:\TigerSetupLab\agent", check=True)
    document = {
        "jobId": output.name,
        "status": "OK",
        "result": json.loads(places["RESULT"].read_bytes()),
        "environment": {"baseline": given["-Baseline"]},
    }
Path(given["-ResultPath"]).write_text(json.dumps(document), encoding="utf-8-sig")
