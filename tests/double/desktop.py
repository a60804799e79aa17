"""The lab's desktop functions, served by a Wine machine for the length of one job.

``scripts/Desktop.ps1`` checks each function's parameters and passes the call here, where it is a
method: ``Save-DesktopCapture -Session $s -NoCursor`` is ``save_desktop_capture(session=...,
no_cursor=True)``, and the command ``wait-window`` is ``command_wait_window(session, title_pattern=
...)``. `session` is ``desktop`` or ``elevated``. What a method returns is the function's output,
and what it raises is thrown. A parameter that the method lacks is refused, as the lab might.
"""

import re
import shutil
import time
from pathlib import Path

RUN_AS = {"desktop": "interactiveUser", "elevated": "elevatedUser"}
_APP_PICKER = "OpenWith"
_HIDDEN_ID, _PROGRESS_ID = "199", "161"
_SLOW_LOOK_SECONDS = 4


def _snake(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()


def _keywords(parameters):
    return {_snake(name): value for name, value in (parameters or {}).items()}


def _bounds(box):
    return dict(zip(("x", "y", "width", "height"), box, strict=True))


def _window(window):
    return {
        "hwnd": window["handle"],
        "title": window["title"],
        "className": window["class_name"],
        "processName": window["program"],
        "visible": True,
        "bounds": _bounds(window["box"]),
    }


class Desktop:
    """Replies hold only fields that the lab is known to give, and are as awkward as it may be.

    Every control is a pane. Windows are listed back to front, without the task bar or the app
    picker. An inactive window spends a click on becoming active, and a look at a brief progress
    page outlasts that page. UAC is the Wine lab's simulation.
    """

    def __init__(self, guest, call):
        """``guest.machine`` is the Wine machine; ``call.parameters`` has the job's switches."""
        self.guest, self.call = guest, call
        self._active, self._clicked_at = None, 0

    def serve(self, function, parameters):
        return getattr(self, _snake(function))(**_keywords(parameters))

    def invoke_desktop_command(
        self, session, command, parameters=None, timeout_seconds=None, pass_thru_error=False
    ):
        try:
            result = getattr(self, f"command_{_snake(command)}")(session, **_keywords(parameters))
        except Exception as error:
            if not pass_thru_error:
                raise
            return {"ok": False, "result": None, "error": str(error)}
        return {"ok": True, "result": result, "error": None} if pass_thru_error else result

    def command_run(self, session, file_path, arguments, timeout_seconds=60):
        # As the lab's agent does: joined with spaces, and nothing quoted.
        line = " ".join([f'"{file_path}"', *arguments])
        exit_code, stdout, stderr = self.guest.run(line, RUN_AS[session], timeout_seconds)
        return {"exitCode": exit_code, "stdout": stdout, "stderr": stderr}

    def _ask(self, function, **parameters):
        module = self.guest.on_host(r"C:\TigerSetupLab\agent\guest\double.py")
        if not module.exists():
            shutil.copyfile(Path(__file__).with_name("in_guest.py"), module)
        return self.guest.machine._agent.ask(f"double.{function}", **parameters)

    def _native(self, method, *arguments, session="desktop", hwnd=None):
        return self._ask(
            "act", run_as=RUN_AS[session], method=method, hwnd=hwnd, arguments=arguments
        )

    def command_info(self, session):
        measured = self._native("session")
        return {"userName": f"LAB\\{measured['user']}", "scalePercent": measured["scale_percent"]}

    def command_list_windows(self, session, process_id=None):
        windows = self._native("windows", None if process_id is None else [process_id])
        return [_window(each) for each in reversed(windows) if each["program"] != _APP_PICKER]

    def command_start_process(self, session, file_path, arguments=()):
        started = self._native("start", file_path, " ".join(arguments), 1800, session=session)
        return {"processId": started}

    def command_stop_process(self, session, process_id):
        """Wine's Explorer is its desktop, and must stay: only the simulated shell goes."""
        if process_id in self._ask("explorers"):
            self._ask("lose_shell")
        else:
            self._native("stop", process_id)

    def command_window(self, session, hwnd, action, settle_milliseconds=None):
        self._active = hwnd
        self._native({"activate": "activate", "close": "close"}[action], hwnd=hwnd)

    def command_window_responsive(
        self, session, hwnd, samples, probe_timeout_milliseconds, interval_milliseconds
    ):
        return {"responsive": all(self._native("responds", hwnd=hwnd) for _ in range(samples))}

    def command_hit_test(self, session, x, y):
        window = self._native("window_at", x, y)
        return {"topLevelWindow": _window(window)} if window else {}

    def command_input_desktop(self, session):
        return {"secureDesktop": self._native("prompt_is_up")}

    def command_ui_tree(self, session, hwnd, max_depth, max_nodes):
        def controls():
            return self._native("controls", hwnd=hwnd)

        deadline = time.monotonic() + _SLOW_LOOK_SECONDS
        while time.monotonic() < deadline and any(c["id"] == _PROGRESS_ID for c in controls()):
            time.sleep(0.1)
        ids = ["TitleBar", _HIDDEN_ID, *(control["id"] for control in controls())]
        return {"root": {"children": [{"automationId": id} for id in ids]}}

    def command_ui_find(self, session, selector):
        if "name" in selector:
            everywhere = [window["handle"] for window in self._native("windows", None)]
            for hwnd in [selector["hwnd"]] if "hwnd" in selector else everywhere:
                if box := self._native("find", selector["name"], hwnd=hwnd):
                    return {"found": True, "element": {"bounds": _bounds(box)}}
            return {"found": False}
        if selector["automationId"] == _HIDDEN_ID:
            return {"found": True, "element": {"name": "Of another page", "bounds": None}}
        for control in self._native("controls", hwnd=selector["hwnd"]):
            if control["id"] == selector["automationId"]:
                state = 0x10 * bool(control["checked"]) + (not control["enabled"])
                element = {"name": control["label"], "controlType": "Pane", "toggleState": ""}
                place = {"bounds": _bounds(control["box"]), "legacy": {"state": state}}
                return {"found": True, "element": element | place | {"offscreen": False}}
        return {"found": False}

    def get_dialog_control(self, session, hwnd):
        return [
            {
                "enabled": control["enabled"],
                "controlType": "button" if control["kind"] in ("button", "check", "radio") else "",
                "bounds": _bounds(control["box"]),
            }
            for control in self._native("controls", hwnd=hwnd)
        ]

    def command_mouse(self, session, action, x, y, settle_milliseconds=None):
        if action == "click":
            self._require_reach(session, x, y)
            self._clicked_at = time.time()
            window = self._native("window_at", x, y)
            if window and window["program"] != _APP_PICKER and window["handle"] != self._active:
                self.command_window(session, window["handle"], "activate")
                return
        self._native({"click": "click", "move": "point_at"}[action], x, y)

    def _require_reach(self, session, x, y):
        if session == "desktop" and self._ask("is_elevated_at", x=x, y=y):
            raise PermissionError("an elevated window takes no input from the standard session")

    def command_keyboard(self, session, action, keys=None, text=None):
        self._native(*{"keys": ("press", *(keys or ())), "text": ("type", text)}[action])

    def save_desktop_capture(self, session, name, destination, hwnd, no_cursor=False):
        if self._native("prompt_is_up"):
            raise PermissionError("the session cannot read the secure desktop")
        picture = self._native("capture", f"taken-{name}", hwnd=hwnd)
        self.guest.on_host(picture["file"]).replace(self.guest.on_host(destination) / name)
        return {"name": name, "x": picture["x"], "y": picture["y"]}

    def get_process_elevation(self, process_id):
        return {"elevated": self._native("is_elevated", process_id)}

    def invoke_web_request(self, uri, out_file, use_basic_parsing):
        """The machine does it, since only it can reach its fixtures."""
        self._ask("download", url=uri, path=out_file)

    def wait_elevation_prompt(self, since, session, timeout_seconds):
        seen = self._native("await_prompt", None, timeout_seconds)
        return {"prompted": seen["prompted"], "secureDesktop": seen["secure_desktop"]}

    def approve_elevation_prompt(self, since, session, timeout_seconds, capture_name):
        return self._answer_prompt(since, approve=True)

    def deny_elevation_prompt(self, since, session, timeout_seconds, capture_name):
        return self._answer_prompt(since, approve=False)

    def _answer_prompt(self, since, approve):
        if since > self._clicked_at:
            return {"performed": False, "reason": "the prompt is older than -Since"}
        answer = self._native("answer_prompt", None, approve)
        return {
            "performed": answer["performed"],
            "reason": answer["reason"],
            "answer": {"method": answer.get("method")},
            "elevatedProcesses": [
                {
                    "processId": process["process_id"],
                    "executablePath": process["executable"],
                    "commandLine": process["command_line"],
                    "integrityLevel": process["integrity"],
                }
                for process in answer["elevated"]
            ],
        }
