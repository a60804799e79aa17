"""``tigersetup-lab check``: pytest on the shipped lifecycle rows, from any folder."""

from collections.abc import Generator

import pytest

from ..errors import InputError
from ..plugin import hooks, options

_USAGE = """\
usage: tigersetup-lab check INSTALLER [OPTIONS]

Installs, upgrades and uninstalls an NSIS, Inno Setup, MSI or TigerSetup installer on clean
machines, and reports what it leaves, loses or breaks.

{options}

Every other option of pytest works too, such as -n 2, -x, --lf and --junitxml."""

# The folder's own pytest set-up is for its own tests; only its lab_* keys apply here.
_ISOLATION = (
    *("-p", "tigersetup_lab", "-p", "tigersetup_lab.plugin.check_command"),
    *("-p", f"no:{hooks.SUITE_PLUGIN}"),
    *("--noconftest", "--import-mode=importlib", "--assert=plain"),
    *("-o", "addopts=", "-o", "filterwarnings=", "-o", "required_plugins="),
    *("-o", "python_files=test_*.py", "-o", "python_functions=test_*"),
    *("-o", "usefixtures=", "-o", "timeout=0", "-o", "strict=false", "-o", "strict_config=false"),
)
# The summary tells each cause once; pytest would tell it again for every row.
_BRIEF = ("--tb=no", "-rN", "--no-header")


class _MaskedRefusal:
    """pytest repeats the arguments that it does not know."""

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_parse(
        self, args: list[str]
    ) -> Generator[None, pytest.Config, pytest.Config]:
        try:
            return (yield)
        except pytest.UsageError as error:
            from ..plugin.masking import typed_secrets

            raise pytest.UsageError(*map(typed_secrets(args).text, error.args)) from None


def main(arguments: list[str]) -> int:
    declared = options.declared(hooks.installed())
    if {"-h", "--help"} & set(arguments):
        print(_USAGE.format(options=options.described(declared)))
        return 0
    words = options.joined(arguments, declared)
    plain = [word for word in words if not word.startswith("-")]
    installer = next((w for w in plain if w.lower().endswith((".exe", ".msi"))), None)
    if not plain or (installer is None and plain[0] != words[0]):
        raise InputError("Name the installer: tigersetup-lab check App-Setup.exe")
    if any(word.startswith(options.flag("installer")) for word in words):
        raise InputError("check takes one installer. Leave out --lab-installer.")
    installer = installer or plain[0]
    words.remove(installer)
    return pytest.main(
        [*_ISOLATION, *_BRIEF, f"--lab-installer={installer}", *words], [_MaskedRefusal()]
    )
