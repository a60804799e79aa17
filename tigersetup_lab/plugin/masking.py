"""Keep secrets out of what pytest itself shows and stores."""

from collections.abc import Generator, Iterable
from warnings import WarningMessage

import pytest

from ..results.masking import Secrets
from ..running.secret_arguments import learn_arguments, words_of
from . import options


def typed_secrets(arguments: Iterable[str]) -> Secrets:
    """Return the secrets of a command line that pytest may yet refuse, and repeat in doing so."""
    secrets, words = Secrets(), options.joined(arguments)
    flag = f"{options.flag('secret')}="
    learn_arguments(secrets, [word for word in words if not word.startswith(flag)])
    for word in words:
        if word.startswith(flag):
            secrets.add(word.removeprefix(flag))
    return secrets


def given_secrets(config: pytest.Config) -> Secrets:
    """Return the secrets of the options. Those in the configuration file always count."""
    secrets = Secrets()
    for secret in (*(config.getoption("lab_secret") or ()), *config.getini("lab_secret")):
        secrets.add(secret)
    learn_arguments(secrets, options.given(config, "argument") or ())
    for switch in options.given(config, "switch") or ():
        learn_arguments(secrets, words_of(switch.partition("=")[2]))
    for command in options.given(config, "prerequisite") or ():
        learn_arguments(secrets, words_of(command))
    return secrets


class MaskedReports:
    """The terminal, JUnit, pytest-html and xdist's controller all read a test's reports."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not self._secrets:
            return report
        mask = self._secrets.text
        if isinstance(report.longrepr, tuple):
            file, line, reason = report.longrepr
            report.longrepr = (file, line, mask(reason))
        elif report.longrepr:
            # A traceback that shows no source still has its message, for the short summary.
            crash = getattr(report.longrepr, "reprcrash", None)
            if crash:
                crash.message = mask(crash.message)
            if (masked := mask(report.longreprtext)) != report.longreprtext:
                report.longrepr = masked
        if failure := getattr(report, "lab_failure", None):
            vars(report).update(lab_failure=mask(failure))
        report.sections = [(title, mask(content)) for title, content in report.sections]
        report.user_properties = [
            (name, mask(value) if isinstance(value, str) else value)
            for name, value in report.user_properties
        ]
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: WarningMessage) -> None:
        said = str(warning_message.message)
        if (masked := self._secrets.text(said)) != said:
            warning_message.message = masked
