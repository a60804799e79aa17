"""``schtasks``. Tasks are kept where Windows keeps them, and never run."""

import codecs
import re
from html import escape
from pathlib import Path

from . import Unsupported, options, say

_TASKS = Path(r"C:\windows\system32\Tasks")
_VERBS = ("create", "delete", "query", "end", "run", "change")
_SWITCHES = ("f", "it", "np", "z", "v1", "k", "hresult", "v", "nh", "i", "enable", "disable")
_WITH_VALUES = (
    *("tn", "tr", "sc", "ru", "rp", "rl", "xml", "mo", "d", "m", "st", "et", "sd", "ed", "ri"),
    *("du", "ec", "delay", "fo"),
)
_TRIGGERS = {"onlogon": "Logon", "onstart": "Boot", "onidle": "Idle", "onevent": "Event"}
_TRIGGERS |= {"once": "Time", "minute": "Time", "hourly": "Time"}
_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><{trigger}Trigger/></Triggers>
  <Principals>
    <Principal id="Author">{account}<RunLevel>{level}</RunLevel></Principal>
  </Principals>
  <Actions Context="Author"><Exec><Command>{command}</Command></Exec></Actions>
</Task>
"""


def schtasks(arguments: list[str]) -> int:
    found = options(arguments, _WITH_VALUES, (*_VERBS, *_SWITCHES))
    given = {name: values[-1] for name, values in found.items() if values}
    name = given.get("tn", "").replace("/", "\\").strip("\\")
    if not name or ".." in name or ":" in name:
        raise Unsupported
    if "create" in given:
        return _create(_TASKS / name, given)
    if not (tasks := [path for path in _TASKS.glob(name.replace("[", "[[]")) if path.is_file()]):
        return _refuse("The system cannot find the file specified.")
    # Without /f, Windows asks a question.
    if "delete" in given and "f" in given:
        for task in tasks:
            task.unlink()
    elif "query" in given and "xml" not in given:
        say("\r\n".join(f"{task.name:40} N/A                    Ready" for task in tasks))
    elif "end" not in given:
        raise Unsupported
    return 0


def _create(task: Path, given: dict[str, str]) -> int:
    if task.exists() and "f" not in given:
        return _refuse("Cannot create a file when that file already exists.")
    if "xml" in given and Path(given["xml"]).is_file():
        content = Path(given["xml"]).read_bytes()
        wide = content.startswith(codecs.BOM_UTF16_LE)
        text = content.decode("utf-16" if wide else "utf-8-sig", "replace")
        if "ru" in given:
            text = _with_account(text, given)
    elif "tr" in given and "sc" in given:
        text = _TASK.format(
            trigger=_TRIGGERS.get(given["sc"].lower(), "Calendar"),
            account=_account(given),
            level="HighestAvailable"
            if given.get("rl", "").lower() == "highest"
            else "LeastPrivilege",
            command=escape(given["tr"].replace("'", '"'), quote=False),
        )
    else:
        return _refuse("Invalid syntax, or the task's XML file is missing.")
    task.parent.mkdir(parents=True, exist_ok=True)
    task.write_bytes(text.encode("utf-16"))
    return 0


def _account(given: dict[str, str]) -> str:
    return f"<UserId>{escape(given['ru'] or 'SYSTEM')}</UserId>" if "ru" in given else ""


def _with_account(text: str, given: dict[str, str]) -> str:
    if "</Principal>" not in text:
        text = text.replace("<Actions", "<Principals><Principal></Principal></Principals><Actions")
    text = re.sub("<UserId>[^<]*</UserId>", "", text)
    return text.replace("</Principal>", f"{_account(given)}</Principal>")


def _refuse(reason: str) -> int:
    say(f"ERROR: {reason}")
    return 1
