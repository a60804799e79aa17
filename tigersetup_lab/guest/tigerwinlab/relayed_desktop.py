"""TigerWinLab's desktop, through the lab's own PowerShell functions."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any, TypeVar

from ..context import Context
from ..desktop.processes import Descendants
from ..desktop.protocol import WHOLE_DESKTOP, Box, Control, Picture, Program, Window
from ..waiting import until
from .desktop_session import second_agent
from .launcher import Launch
from .relay import RelayError, Reply, field, listed, required
from .relayed_controls import box_of, control, control_ids, is_shown

T = TypeVar("T")
# Defender may hold a new program for ten seconds before it starts, and there are two here.
_START_SECONDS = 60
_PROMPT_SECONDS = 30
_SETTLE_MILLISECONDS = 250


class _Launched(Descendants):
    def __init__(self, desktop: "RelayedDesktop", launch: Launch) -> None:
        self._launch = launch
        started = until(lambda: launch.read("started"), _START_SECONDS)
        if not started or "error" in started:
            why = started["error"] if started else f"nothing happened in {_START_SECONDS} s"
            raise RelayError(f"the program did not start on the desktop: {why}")
        super().__init__(started["process_id"], desktop.stop)

    def outcome(self) -> tuple[int | None, str]:
        if self.process_id in self.running():
            return None, ""
        ended = until(lambda: self._launch.read("ended"), _START_SECONDS)
        return ended and ended["exit_code"], self._launch.output()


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
        if not field(reply, "ok") and self._is_listed(window):
            raise RelayError(f"{command} failed for {window}: {field(reply, 'error')}")
        return field(reply, "result")

    def _is_listed(self, window: Window) -> bool:
        return any(each.handle == window.handle for each in self.windows())

    def _required(self, source: str, reply: Any, name: str, kind: type[T]) -> T:
        return required(self._context, source, reply, name, kind)

    def session(self) -> dict[str, Any]:
        info = self.call("Invoke-DesktopCommand", Session="desktop", Command="info")
        return {
            "user": field(info, "userName"),
            "scale_percent": field(info, "scalePercent"),
            "obstructions": self._obstructions(),
        }

    def _obstructions(self) -> list[str] | None:
        """Read what the lab could not clear away before the job."""
        record = self._context.path(r"%TIGERWINLAB_JOB_ARTIFACTS%\desktop-workspace.json")
        with suppress(OSError, ValueError):
            workspace = json.loads(record.read_bytes(), object_hook=Reply)
            left = listed(field(workspace, "obstructions"))
            named = [f"{field(w, 'className')} of {field(w, 'processName')}" for w in left]
            return [] if field(workspace, "clear") is True else named or ["something unnamed"]
        return None

    def start(
        self, executable: str, arguments: str, seconds: float, directory: str | None = None
    ) -> Program:
        line, work = f'"{executable}" {arguments}'.rstrip(), self._context.work
        launch = Launch.order(work, line, directory or str(work))
        self._ask("start-process", **second_agent("launcher", launch.stem))
        return _Launched(self, launch)

    def windows(self, process_ids: Collection[int] | None = None) -> list[Window]:
        filters = [{}] if process_ids is None else [{"processId": n} for n in process_ids]
        replies = (reply for only in filters for reply in listed(self._ask("list-windows", **only)))
        shown = (
            self._window("list-windows", r) for r in replies if field(r, "visible") is not False
        )
        found = [window for window in shown if min(window.box[2:]) > 1]
        if process_ids is not None and len(found) > 1:
            # The lab promises no order, and a message lies over the middle of its wizard.
            found.sort(key=self._is_covered)
        return found

    def _is_covered(self, window: Window) -> bool:
        owner = self.window_at(*window.box.point())
        return not owner or owner.handle != window.handle

    def _window(self, command: str, reply: Any) -> Window:
        texts = (str(field(reply, name) or "") for name in ("title", "className", "processName"))
        title, class_name, program = texts
        handle = self._required(command, reply, "hwnd", int)
        return Window(handle, title, class_name, program, box_of(reply))

    def controls(self, window: Window) -> list[Control]:
        tree = self._ask_of(window, "ui-tree", hwnd=window.handle, maxDepth=8, maxNodes=400)
        if tree is None:
            return []
        ids = dict.fromkeys(control_ids(self._required("ui-tree", tree, "root", dict)))
        shown = {
            identity: element
            for identity in ids
            if is_shown(element := self._element(window, automationId=identity))
        }
        natives = []
        with suppress(RelayError):
            natives = listed(
                self.call("Get-DialogControl", Session=self._session, Hwnd=window.handle)
            )
        by_place = {box_of(native): native for native in natives}
        return [
            control(window, identity, element, by_place.get(box_of(element)), shown)
            for identity, element in shown.items()
        ]

    def _element(self, window: Window, **selector: str) -> Any:
        within = {} if window is WHOLE_DESKTOP else {"hwnd": window.handle}
        reply = self._ask_of(window, "ui-find", selector={**within, **selector})
        if reply is None or not self._required("ui-find", reply, "found", bool):
            return None
        return self._required("ui-find", reply, "element", dict)

    def boxes_in(self, control: Control) -> list[Control]:
        """The lab finds elements by their ids, and a list's items have none."""
        return []

    def find(self, window: Window, label: str) -> Box | None:
        element = self._element(window, name=label, scope="descendants")
        return box_of(element) if is_shown(element) else None

    def window_at(self, x: int, y: int) -> Window | None:
        owner = field(self._ask("hit-test", x=x, y=y), "topLevelWindow")
        return self._window("hit-test", owner) if owner else None

    def responds(self, window: Window) -> bool:
        reply = self._ask_of(
            window,
            "window-responsive",
            hwnd=window.handle,
            samples=1,
            probeTimeoutMilliseconds=1000,
            intervalMilliseconds=50,
        )
        answered = bool(reply) and self._required("window-responsive", reply, "responsive", bool)
        return answered or not self._is_listed(window)

    def capture(self, window: Window, name: str) -> Picture:
        saved = self.call(
            "Save-DesktopCapture",
            Session=self._session,
            Name=name,
            Destination=str(self._context.work),
            Hwnd=window.handle,
            NoCursor=True,
        )
        x, y = (self._required("Save-DesktopCapture", saved, side, int) for side in "xy")
        return Picture(self._context.work / name, x, y)

    def activate(self, window: Window) -> None:
        settle = {"settleMilliseconds": _SETTLE_MILLISECONDS}
        self._ask_of(window, "window", hwnd=window.handle, action="activate", **settle)

    def close(self, window: Window) -> None:
        self._ask_of(window, "window", hwnd=window.handle, action="close")

    def point_at(self, x: int, y: int) -> None:
        self._ask("mouse", action="move", x=x, y=y)

    def click(self, x: int, y: int) -> None:
        """An inactive window may spend a click on becoming active. A popup is left as it is."""
        if (owner := self.window_at(x, y)) and self._is_listed(owner):
            self.activate(owner)
        self._ask("mouse", action="click", x=x, y=y, settleMilliseconds=_SETTLE_MILLISECONDS)

    def press(self, *chord: str) -> None:
        self._ask("keyboard", action="keys", keys=list(chord))

    def type(self, text: str) -> None:
        self._ask("keyboard", action="text", text=text)

    def stop(self, process_id: int) -> None:
        # It may have ended with its parent.
        with suppress(RelayError):
            self._ask("stop-process", processId=process_id)

    def is_elevated(self, process_id: int) -> bool | None:
        elevated = field(self.call("Get-ProcessElevation", ProcessId=process_id), "elevated")
        return elevated if isinstance(elevated, bool) else None

    def prompt_is_up(self) -> bool:
        return self._required("input-desktop", self._ask("input-desktop"), "secureDesktop", bool)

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
            "prompted": self._required("Wait-ElevationPrompt", reply, "prompted", bool),
            "secure_desktop": bool(field(reply, "secureDesktop")),
        }

    def answer_prompt(self, since: object, approve: bool) -> dict[str, Any]:
        verb = "Approve" if approve else "Deny"
        reply = self._prompt(verb, since, _PROMPT_SECONDS, CaptureName="uac-prompt.png")
        return {
            "performed": self._required(f"{verb}-ElevationPrompt", reply, "performed", bool),
            "reason": field(reply, "reason") or "",
            "method": field(reply, "answer", "method"),
            "elevated": [
                {
                    "process_id": field(process, "processId"),
                    "executable": field(process, "executablePath") or field(process, "name") or "",
                    "command_line": field(process, "commandLine") or "",
                    "integrity": field(process, "integrityLevel") or "",
                }
                for process in listed(field(reply, "elevatedProcesses"))
            ],
        }
