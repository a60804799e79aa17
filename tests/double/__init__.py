"""A double of TigerWinLab. It is not the lab: it knows only what the lab's consumers have shown.

Its entry points are PowerShell scripts whose parameter blocks take nothing else. They leave the
decisions to a `Double` in the test's process. The fixtures are in ``conftest.py``:

``wine_double`` runs the real entry script, agent and scenarios on Wine machines. The functions
of the lab's desktop are served by `double.desktop`.

``double`` boots nothing, and answers what the test has scripted:

    double.answer("commands.run", command(stdout={"status": "ok"}), name="verify")
    double.answer("files.inventory", lambda asked: {"path": asked["path"], ...}, step="read")
    double.scenario("WinGet", [{"name": "Manifest validates", "status": "PASS"}])
    outcome = double.run_rows("rows/matrix", "--lab-package=standin-viewer", "--lab-rows=M13")
    assert double.calls_of("WinGet")[0].specification["installer"]["scope"] == "machine"

Scripted replies work on ``wine_double`` too, where they replace the machine's.
"""

from .lab import Call, Double
from .replies import Asked, command

__all__ = ["Asked", "Call", "Double", "command"]
