"""TigerWinLab's desktop, through the lab's own PowerShell functions."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import Any

from ..context import HOME, Context
from ..desktop.processes import Descendants
from ..desktop.protocol import Box, Control, Kind, Picture, Program, Window
from ..waiting import until
from .relay import RelayError, Reply, listed

_KINDS: dict[str, Kind] = {
    "button": "button",
    "checkbox": "check",
    "radiobutton": "radio",
    "progressbar": "progress",
    "document": "document",
    **dict.fromkeys(("edit", "combobox", "list", "tree"), "input"),
}
# Bits of an element's accessibility state.
_UNAVAILABLE, _CHECKED, _DEFAULT = 0x1, 0x10, 0x100
_START_SECONDS = _PROMPT_SECONDS = 30
_runs = count(1)


def _get(reply: Any, *path: str) -> Any:
    """Any field of a reply may be missing."""
    for name in path:
        reply = reply.get(name) if isinstance(reply, dict) else None
    return reply


def _box(reply: Any) -> Box:
    return Box(*(int(_get(reply, "bounds", side) or 0) for side in Box._fields))


def _window(reply: Any) -> Window:
    texts = (str(_get(reply, name) or "") for name in ("title", "className", "processName"))
    title, class_name, program = texts
    return Window(int(_get(reply, "hwnd")), title, class_name, program, _box(reply))


def _automation_ids(node: Any) -> Iterator[str]:
    for child in listed(_get(node, "children")):
        if identity := _get(child, "automationId"):
            yield str(identity)
        yield from _automation_ids(child)


class _TrackedRun(Descendants):
    def __init__(self, desktop: "RelayedDesktop", run: Any) -> None:
        self._call, self._run = desktop.call, run
        started = until(
            lambda: _get(self._call("Get-TrackedRun", Run=run), "processId"), _START_SECONDS
        )
        if not started:
            raise RelayError(f"the lab started no process in {_START_SECONDS} s")
        super().__init__(int(started), desktop.stop)

    def outcome(self) -> tuple[int | None, str]:
        if self.process_id in self.running():
            return None, ""
        ended = self._call("Wait-TrackedRun", Run=self._run, TimeoutSeconds=_START_SECONDS)
        return _get(ended, "exitCode"), "\n".join(map(str, listed(_get(ended, "output"))))


class RelayedDesktop:
    def __init__(self, context: Context, run_as: str) -> None:
        assert context.relay
        self._context, self.call = context, context.relay
        self._session = "desktop" if run_as == "interactiveUser" else "elevated"

    def _ask(self, command: str, **parameters: Any) -> Any:
        given = {"Parameters": parameters} if parameters else {}
        return self.call("Invoke-DesktopCommand", Session=self._session, Command=command, **given)

    def _ask_of(self, window: Window, command: str, **parameters: Any) -> Any:
        """A wizard may close its window at any moment, and then there is no answer."""
        reply = self.call(
            "Invoke-DesktopCommand",
            Session=self._session,
            Command=command,
            Parameters=parameters,
            PassThruError=True,
        )
        if not _get(reply, "ok") and any(w.handle == window.handle for w in self.windows()):
            raise RelayError(f"{command} failed for {window}: {_get(reply, 'error')}")
        return _get(reply, "result")

    def session(self) -> dict[str, Any]:
        info = self.call("Invoke-DesktopCommand", Session="desktop", Command="info")
        return {
            "user": _get(info, "userName"),
            "scale_percent": _get(info, "scalePercent"),
            "obstructions": self._obstructions(),
        }

    def _obstructions(self) -> list[str] | None:
        """Read what the lab could not clear away before the job."""
        record = self._context.path(r"%TIGERWINLAB_JOB_ARTIFACTS%\desktop-workspace.json")
        with suppress(OSError, ValueError):
            workspace = json.loads(record.read_bytes(), object_hook=Reply)
            left = listed(_get(workspace, "obstructions"))
            named = [f"{_get(w, 'className')} of {_get(w, 'processName')}" for w in left]
            return [] if _get(workspace, "clear") is True else named or ["something unnamed"]
        return None

    def start(
        self, executable: str, arguments: str, seconds: float, directory: str | None = None
    ) -> Program:
        """The lab's tracked runs take no working directory."""
        self.call(
            "Initialize-InteractiveRun",
            StageRoot=str(HOME / "tracked"),
            RunRoot=str(HOME / "tracked" / "runs"),
            WrapperScript=self._context.expand(
                r"%TIGERWINLAB_DESKTOP_SUPPORT%\Start-TrackedProcess.ps1"
            ),
        )
        run = self.call(
            "Start-TrackedRun",
            Session=self._session,
            Name=f"run-{datetime.now():%H%M%S}-{next(_runs)}",
            Path=executable,
            CaptureOutput=True,
            TimeoutSeconds=int(seconds),
            **({"Arguments": [arguments]} if arguments else {}),
        )
        return _TrackedRun(self, run)

    def windows(self, process_ids: Collection[int] | None = None) -> list[Window]:
        filters = [{}] if process_ids is None else [{"processId": n} for n in process_ids]
        replies = (reply for only in filters for reply in listed(self._ask("list-windows", **only)))
        shown = (_window(reply) for reply in replies if _get(reply, "visible") is not False)
        return [window for window in shown if min(window.box[2:]) > 1]

    def controls(self, window: Window) -> list[Control]:
        tree = self._ask_of(window, "ui-tree", hwnd=window.handle, maxDepth=8, maxNodes=400)
        # A control's id is a number; a title bar and a scroll bar's parts have words.
        ids = dict.fromkeys(filter(str.isdecimal, _automation_ids(_get(tree, "root"))))
        selectors = ({"hwnd": window.handle, "automationId": identity} for identity in ids)
        found = [self._ask_of(window, "ui-find", selector=selector) for selector in selectors]
        natives = []
        with suppress(RelayError):
            natives = listed(
                self.call("Get-DialogControl", Session=self._session, Hwnd=window.handle)
            )
        by_place = {_box(native): native for native in natives}
        return [
            _control(identity, element, by_place.get(_box(element)))
            for identity, reply in zip(ids, found, strict=True)
            if (element := _get(reply, "element")) and not _get(element, "offscreen")
        ]

    def boxes_in(self, control: Control) -> list[Control]:
        """The lab finds elements by their ids, and a list's items have none."""
        return []

    def find(self, window: Window, label: str) -> Box | None:
        selector = {"hwnd": window.handle, "name": label, "scope": "descendants"}
        element = _get(self._ask_of(window, "ui-find", selector=selector), "element")
        return _box(element) if _get(element, "bounds") else None

    def window_at(self, x: int, y: int) -> Window | None:
        owner = _get(self._ask("hit-test", x=x, y=y), "topLevelWindow")
        return _window(owner) if owner else None

    def responds(self, window: Window) -> bool:
        reply = self._ask_of(
            window,
            "window-responsive",
            hwnd=window.handle,
            samples=1,
            probeTimeoutMilliseconds=1000,
            intervalMilliseconds=50,
        )
        return _get(reply, "responsive") is True or window not in self.windows()

    def capture(self, window: Window, name: str) -> Picture:
        saved = self.call(
            "Save-DesktopCapture",
            Session=self._session,
            Name=name,
            Destination=str(self._context.work),
            Hwnd=window.handle,
            NoCursor=True,
        )
        return Picture(self._context.work / name, int(_get(saved, "x")), int(_get(saved, "y")))

    def activate(self, window: Window) -> None:
        self._ask_of(window, "window", hwnd=window.handle, action="activate")

    def close(self, window: Window) -> None:
        self._ask_of(window, "window", hwnd=window.handle, action="close")

    def point_at(self, x: int, y: int) -> None:
        self._ask("mouse", action="move", x=x, y=y)

    def click(self, x: int, y: int) -> None:
        self._ask("mouse", action="click", x=x, y=y)

    def press(self, *chord: str) -> None:
        self._ask("keyboard", action="keys", keys=list(chord))

    def type(self, text: str) -> None:
        self._ask("keyboard", action="text", text=text)

    def stop(self, process_id: int) -> None:
        # It may have ended with its parent.
        with suppress(RelayError):
            self._ask("stop-process", processId=process_id)

    def is_elevated(self, process_id: int) -> bool | None:
        elevated = _get(self.call("Get-ProcessElevation", ProcessId=process_id), "elevated")
        return elevated if isinstance(elevated, bool) else None

    def prompt_is_up(self) -> bool:
        return bool(_get(self._ask("input-desktop"), "secureDesktop"))

    def now(self) -> object:
        return self.call("Get-Date")

    def _prompt(self, verb: str, since: object, seconds: float, **further: str) -> Any:
        return self.call(
            f"{verb}-ElevationPrompt",
            Since=since,
            Session="desktop",
            TimeoutSeconds=int(seconds),
            **further,
        )

    def await_prompt(self, since: object, seconds: float) -> dict[str, Any]:
        reply = self._prompt("Wait", since, seconds)
        return {
            "prompted": bool(_get(reply, "prompted")),
            "secure_desktop": bool(_get(reply, "secureDesktop")),
        }

    def answer_prompt(self, since: object, approve: bool) -> dict[str, Any]:
        verb = "Approve" if approve else "Deny"
        reply = self._prompt(verb, since, _PROMPT_SECONDS, CaptureName="uac-prompt.png")
        return {
            "performed": bool(_get(reply, "performed")),
            "reason": _get(reply, "reason") or "",
            "method": _get(reply, "answer", "method"),
            "elevated": [
                {
                    "process_id": _get(process, "processId"),
                    "executable": _get(process, "executablePath") or _get(process, "name") or "",
                    "command_line": _get(process, "commandLine") or "",
                    "integrity": _get(process, "integrityLevel") or "",
                }
                for process in listed(_get(reply, "elevatedProcesses"))
            ],
        }


def _control(identity: str, element: Any, native: Any) -> Control:
    variety = str(_get(element, "controlType") or _get(native, "controlType")).lower()
    kind = _KINDS.get(variety.removeprefix("controltype."), "other")
    state, toggle = _get(element, "legacy", "state"), _get(element, "toggleState")
    checked = None if state is None or kind == "button" else bool(state & _CHECKED)
    return Control(
        id=identity,
        kind=kind,
        label=str(_get(element, "name") or ""),
        enabled=_get(native, "enabled") is not False and not (state or 0) & _UNAVAILABLE,
        checked=toggle == "On" if toggle else checked,
        default=bool((state or 0) & _DEFAULT),
        box=_box(element),
    )
