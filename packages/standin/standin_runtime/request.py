"""The command line, and the codes that a run can fail with."""

from pathlib import Path

USAGE = """\
Usage: Setup.exe [install|uninstall|repair|verify|inspect|notices] [--quiet] [--json]
  [--scope user|machine] [--option NAME VALUE]... [--install-root PATH] [--log PATH]
  [--no-dependency-install] [--lang en-US|pl-PL] [--fault FAULT]... [--fault-signal PATH]"""

VERBS = ("install", "uninstall", "repair", "verify", "inspect", "notices")

_CODES_BY_EXIT = {
    2: "invalid_arguments option_unknown option_value_invalid fault_invalid scope_unsupported "
    "scope_conflict scope_ambiguous install_root_conflict install_root_invalid log_unwritable "
    "payload_unavailable",
    3: "dependency_missing dependency_unacquirable dependency_install_failed dependency_unverified",
    4: "elevation_required elevation_refused dependency_requires_elevation",
    5: "cancelled",
    6: "package_in_use",
    7: "recovery_incomplete rollback_failed",
}


class UsageError(Exception):
    """The command line cannot be read, so there is no document to print."""


class Failure(Exception):
    """Ends a run with a stable code. `details` become keys of the outcome."""

    def __init__(self, code: str, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details

    @property
    def exit_code(self) -> int:
        matches = (number for number, codes in _CODES_BY_EXIT.items() if self.code in codes.split())
        return next(matches, 1)


class Request:
    """What was asked of this run."""

    def __init__(self, words: list[str]) -> None:
        self.options: dict[str, str] = {}
        self.faults: list[str] = []
        self._flags: set[str] = set()
        self._values: dict[str, str] = {}
        self.verb = words[0] if words[0] in VERBS else ""
        self._read(words[1:] if self.verb else list(words))
        self.package = Path(self._values["--package"])
        self.quiet = "--quiet" in self._flags
        self.json = "--json" in self._flags
        self.acquire_dependencies = "--no-dependency-install" not in self._flags
        self.scope = self._values.get("--scope")
        self.language = self._values.get("--lang")
        self.first_page = self._values.get("--first-page")
        self.install_root = self._path("--install-root")
        self.log = self._path("--log")
        self.fault_signal = self._path("--fault-signal")
        self.elevated_result = self._path("--elevated-result")
        if self.scope not in (None, "user", "machine"):
            raise UsageError(f"--scope takes user or machine, not {self.scope!r}")

    def _read(self, words: list[str]) -> None:
        valued = "--package --scope --lang --first-page --install-root --log --fault-signal"
        reading = self.verb in ("verify", "inspect")
        while words:
            switch = words.pop(0)
            if reading and switch not in ("--scope", "--json", "--package"):
                raise UsageError(f"{self.verb} does not take {switch}")
            try:
                if switch in ("--quiet", "--json", "--no-dependency-install"):
                    self._flags.add(switch)
                elif switch in (*valued.split(), "--elevated-result"):
                    self._values[switch] = words.pop(0)
                elif switch == "--fault":
                    self.faults.append(words.pop(0))
                elif switch == "--option":
                    name = words.pop(0)
                    self.options[name] = words.pop(0)
                else:
                    raise UsageError(f"unknown argument {switch!r}")
            except IndexError:
                raise UsageError(f"{switch} lacks a value") from None
        if "--package" not in self._values:
            raise UsageError("the last switch lacks a value")

    def _path(self, switch: str) -> Path | None:
        return Path(self._values[switch]) if switch in self._values else None

    def for_elevated_child(self, scope: str) -> list[str]:
        """The same request with its scope settled. As in TigerSetup, the signal is dropped."""
        words = [self.verb, "--scope", scope, *sorted(self._flags - {"--json"})]
        values = {"--lang": self.language, "--log": self.log, "--install-root": self.install_root}
        for switch, value in values.items():
            words += [switch, str(value)] if value else []
        for name, choice in self.options.items():
            words += ["--option", name, choice]
        for fault in self.faults:
            words += ["--fault", fault]
        return words
