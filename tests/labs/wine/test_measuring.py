"""What a machine says that it has."""

import pytest

from tigersetup_lab import WriteFile

pytestmark = pytest.mark.wine

DESKTOP_RUNTIMES = r"%ProgramFiles%\dotnet\shared\Microsoft.WindowsDesktop.App"


def test_the_newest_dotnet_is_chosen_by_number(ask):
    versions = ("9.0.1", "10.0.0", "10.0.0-rc.2")
    ask(*(WriteFile(path=rf"{DESKTOP_RUNTIMES}\{v}\.version", text=v) for v in versions))
    assert ask().document.environment.dependencies[0].version == "10.0.0"
