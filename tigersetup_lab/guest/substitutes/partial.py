"""Programs of which Wine or the lab can do a part. Wine's own are kept in a folder aside."""

import subprocess
import time

from . import Unsupported


def net(arguments: list[str]) -> int:
    verb = "".join(arguments[:1]).lower()
    if verb in ("start", "stop"):
        return _wines("net", arguments)
    # With no more arguments, these are how a script asks whether it is an administrator.
    if verb in ("session", "file") and len(arguments) == 1:
        return 0
    raise Unsupported


def timeout(arguments: list[str]) -> int:
    seconds = [word for word in " ".join(arguments).replace(":", " ").split() if word.isdecimal()]
    if not seconds:
        raise Unsupported
    time.sleep(int(seconds[0]))
    return 0


def wmic(arguments: list[str]) -> int:
    if "get" not in map(str.lower, arguments) or _wines("wmic", arguments):
        raise Unsupported
    return 0


def _wines(name: str, arguments: list[str]) -> int:
    return subprocess.call([rf"C:\windows\system32\wine\{name}.exe", *arguments], close_fds=False)
