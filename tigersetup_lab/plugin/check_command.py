"""What ``tigersetup-lab check`` adds to pytest, in xdist's workers too."""

import pytest

from ..locations import ROWS
from .declaring import DECISIVE_ROW


def pytest_configure(config: pytest.Config) -> None:
    if config.args_source is pytest.Config.ArgsSource.ARGS:
        from .masking import typed_secrets

        stray = typed_secrets(config.invocation_params.args).text(config.args[0])
        raise pytest.UsageError(
            f"check takes one installer, and {stray} was given too. Use "
            "--lab-previous for an older version, and --lab-argument for the installer's own."
        )
    config.args = [str(ROWS / "lifecycle")]
    config.stash[DECISIVE_ROW] = "clean"
