"""The user's settings, written before a step that must leave them alone."""

from ...checks.core import Check
from ...evidence.files import ReadFile, WriteFile
from ...installers.matrix import Layout
from ...installers.package import Package
from ...running.row import Row, Step
from .user_data_checks import holds_text

_TEXT = '{"writtenBy": "the user"}\r\n'


class UserSettings:
    def __init__(self, row: Row, package: Package, layout: Layout) -> None:
        paths = [layout.resolved(path) for path in package.matrix.expected.settings_files]
        if not paths:
            row.untested("the user's settings, since lab-matrix.json names no settingsFile")
        self.write = [WriteFile(path=path, text=_TEXT) for path in paths]
        self.read = [ReadFile(path=path) for path in paths]

    def survived(self, seen: Step) -> list[Check]:
        return [holds_text("settings", seen[file], _TEXT) for file in self.read]
