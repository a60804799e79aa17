"""``compare.py CASE OPTION...``: check a built case, and fail unless its findings are right."""

import json
import subprocess
import sys
from pathlib import Path


def differences(folder, *options):
    case = json.loads((folder / "case.json").read_bytes())
    command = [sys.executable, "-m", "tigersetup_lab", "check", case["installer"], *options]
    ran = subprocess.run([*command, f"--lab-rows={case['rows']}", "--lab-run=case"], cwd=folder)
    if ran.returncode != bool(case["failing"]):
        yield f"The run exited {ran.returncode}."
    failing = set()
    for row in case["rows"].split(","):
        file = folder / f"results/case/{row}.json"
        record = json.loads(file.read_bytes()) if file.exists() else {"status": "absent"}
        if record["status"] not in ("PASS", "WARN", "FAIL"):
            yield f"The row {row} is {record['status']}."
        failing |= {c["rule"] for c in record.get("checks", ()) if c["status"] == "FAIL"}
    if failing != set(case["failing"]):
        yield f"Expected {case['failing']} to fail; found {sorted(failing)}."


if __name__ == "__main__":
    sys.exit("\n".join(differences(Path(sys.argv[1]), *sys.argv[2:])) or 0)
