"""The Win32 half of `double.desktop`. It is copied into the agent's package on the Wine machine."""

from dataclasses import asdict, is_dataclass

from .desktop import processes
from .extra import runtimes
from .wine import simulation
from .wine.desktop import SimulatedDesktop


def act(context, *, run_as, method, hwnd, arguments):
    """Call a method of the native desktop, with the window `hwnd` first if there is one."""
    desktop = SimulatedDesktop(context, run_as)
    if hwnd is not None:
        window = next((w for w in desktop.windows() if w.handle == hwnd), None)
        if window is None:
            raise LookupError(f"there is no window {hwnd}")
        arguments = [window, *arguments]
    return _plain(context, getattr(desktop, method)(*arguments))


def _plain(context, value):
    if hasattr(value, "outcome"):
        context.kept[f"run {value.process_id}"] = value
        return value.process_id
    if isinstance(value, list):
        return [_plain(context, item) for item in value]
    if hasattr(value, "file"):
        return {"file": str(value.file), "x": value.x, "y": value.y}
    return asdict(value) if is_dataclass(value) else value


def download(context, *, url, path):
    return runtimes.download(context, url=url, path=path, timeout_seconds=0)


def is_elevated_at(context, *, x, y):
    desktop = SimulatedDesktop(context, "interactiveUser")
    elevated = [number for number in processes.table() if desktop.is_elevated(number)]
    return desktop.window_at(x, y) in desktop.windows(elevated)


def explorers(context):
    return processes.named("explorer.exe")


def lose_shell(context):
    simulation._write("desktop.json", simulation.signed_in() | {"shell": False})
