"""The lab's desktop functions, served by a Wine machine for the length of one job.

``scripts/Desktop.ps1`` checks each function's parameters and passes the call here, where it is a
method: ``Save-DesktopCapture -Session $s -NoCursor`` is ``save_desktop_capture(session=...,
no_cursor=True)``, and the command ``wait-window`` is ``command_wait_window(session, title_pattern=
...)``. `session` is ``desktop`` or ``elevated``. What a method returns is the function's output,
and what it raises is thrown. A parameter that the method lacks is refused, as the lab might.
"""

import re

RUN_AS = {"desktop": "interactiveUser", "elevated": "elevatedUser"}


def _snake(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()


def _keywords(parameters):
    return {_snake(name): value for name, value in (parameters or {}).items()}


class Desktop:
    def __init__(self, guest, call):
        """``guest.machine`` is the Wine machine; ``call.parameters`` has the job's switches."""
        self.guest, self.call = guest, call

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
