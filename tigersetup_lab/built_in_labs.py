"""The labs that come with the package, offered through the hooks that any plugin can use."""

from .option import Option


def pytest_tigersetup_options() -> list[Option]:
    return [
        Option("internet", "", "give Wine machines this computer's network"),
        Option("unconfined", "", "run Wine without the sandbox; only for throwaway containers"),
    ]
