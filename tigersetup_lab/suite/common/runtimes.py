"""A row's premise: the runtimes that it starts with, prepared and then measured.

A package that declares no runtime has no premise. Its rows prepare nothing and check nothing here.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum

from ...capabilities import Capability
from ...checks.core import Check
from ...evidence.base import Missing, Probe
from ...evidence.commands import Run
from ...evidence.registry import Scope
from ...installers.matrix import Dependency
from ...installers.msi import MSI
from ...installers.package import STAGE
from ...installers.technology import UNKNOWN
from ...installers.tigersetup.runtimes import InstallersDetect
from ...labs.contract import Conditions
from ...labs.documents import JobResult
from ...labs.scenarios.specifications import Specification
from ...lifecycle.steps import Lifecycle
from ...running.row import AS_IT_IS, Step
from .runtime_checks import premise_holds, prepared, still_there
from .runtime_probes import AwaitName, DetectRuntime, Download, MeasureRuntimes, needs_of_address

_DOTNET, _WEBVIEW2 = "Microsoft.DotNet.DesktopRuntime", "Microsoft.EdgeWebView2Runtime"
_VENDOR_SECONDS = 1200
_MACHINE_SOFTWARE = re.compile(r"^HKLM\\Software(\\Wow6432Node)?", re.IGNORECASE)


class Premise(Enum):
    """Whether .NET is prepared, and whether the baseline holds WebView2.

    Any other runtime that a package declares goes with .NET, since no clean baseline has one.
    """

    NEITHER = (False, False)
    WEBVIEW2 = (False, True)
    DOTNET = (True, False)
    BOTH = (True, True)

    def __init__(self, prepared: bool, webview2: bool) -> None:
        self.prepared, self.webview2 = prepared, webview2

    def provides(self, runtime: str) -> bool:
        return self.webview2 if runtime == _WEBVIEW2 else self.prepared


@dataclass(frozen=True)
class _Preparation:
    download: Download
    setup: Run
    detect: DetectRuntime
    successes: list[int]


class Runtimes:
    """The steps around a premise.

    runtimes = Runtimes(lifecycle, Premise.BOTH)
    runtimes.scenario("scenario", specification)
    runtimes.check_kept("machine")
    """

    def __init__(self, lifecycle: Lifecycle, premise: Premise) -> None:
        self._lifecycle, self._premise = lifecycle, premise
        self._row, self._is_prepared = lifecycle.row, False
        self._declared = lifecycle.package.matrix.dependencies
        self.missing = [name for name in self._declared if not premise.provides(name)]
        """The ids of the runtimes that the installer must acquire."""
        if self._declared:
            self._row.need(Capability.RUNTIMES)
        elif premise is not Premise.BOTH:
            self._row.untested("the acquisition of runtimes, since the package declares none")

    def need_missing(self) -> None:
        """Skip a row that is about acquisition alone, if there is nothing to acquire."""
        if not self.missing:
            self._row.skip("the package needs no runtime that this row's machine lacks")

    def prepare(self, *also: Probe) -> Step:
        """Install what the premise provides, then run `also`. With nothing to do, use no job."""
        self._lifecycle.prepare()
        self._is_prepared, preparations = True, self._preparations()
        if not preparations and not also:
            return Step((), JobResult())
        seen = self._row.job("prepare", *_probes(preparations), *also)
        self._require(preparations, seen)
        return seen

    def scenario(self, name: str, spec: Specification, conditions: Conditions = AS_IT_IS) -> Step:
        """Prepare, unless the row has, then run the scenario and check the premise."""
        self._need_network(conditions)
        if not self._is_prepared:
            self.prepare()
        # A preparation's download has already waited.
        if not self._preparations() and (waits := self._name_waits(conditions)):
            self._require_names(waits, self._row.job("network", *waits))
        step = self._row.scenario(name, spec, conditions)
        self.check_premise(step)
        return step

    def job(self, name: str, *probes: Probe, conditions: Conditions = AS_IT_IS) -> Step:
        """Prepare, run the probes and check the premise, in as few jobs as the network allows."""
        self._need_network(conditions)
        preparations = self._preparations()
        if conditions.offline or not preparations:
            self.prepare()
            waits = self._name_waits(conditions)
            seen = self._row.job(name, *waits, *probes, conditions=conditions)
            self._require_names(waits, seen)
            self.check_premise(seen)
            return seen
        self._lifecycle.prepare()
        measure = MeasureRuntimes()
        seen = self._row.job(name, *_probes(preparations), measure, *probes, conditions=conditions)
        self._require(preparations, seen)
        self._check(lambda: {found.id: found.present for found in seen[measure].dependencies})
        return seen

    def check_premise(self, step: Step) -> None:
        """Compare the premise with what the lab measured at the start of that step."""
        if self._declared:
            self._check(lambda: {f.id: f.present for f in step.environment.dependencies})

    def detections(self) -> list[DetectRuntime]:
        return [_detection(name, runtime) for name, runtime in self._declared.items()]

    def kept(self, seen: Step, detections: list[DetectRuntime]) -> list[Check]:
        return [still_there("dependency.preserved", seen[runtime]) for runtime in detections]

    def check_kept(self, scope: Scope) -> None:
        """After an uninstall, what the installer acquired is still there."""
        if self.missing:
            detections = self.detections()
            # A per-user runtime is in the signed-in user's hive, not in the job account's.
            whose = Conditions(signed_in="standard" if scope == "user" else None)
            seen = self._row.job("after", *detections, conditions=whose)
            self._row.add(self.kept(seen, detections), under="after")

    def _need_network(self, conditions: Conditions) -> None:
        for name in () if conditions.offline else self.missing:
            self._row.need(*needs_of_address(self._declared[name].url))

    def _name_waits(self, conditions: Conditions) -> list[AwaitName]:
        """An installer that downloads right after a boot would fail for the lab's late DNS."""
        urls = () if conditions.offline else (self._declared[name].url for name in self.missing)
        return [AwaitName(url=url) for url in urls if needs_of_address(url)]

    def _require_names(self, waits: list[AwaitName], seen: Step) -> None:
        if any(isinstance(seen[wait], Missing) for wait in waits):
            self._row.end()

    def _check(self, measure: Callable[[], Mapping[str, bool | None]]) -> None:
        dotnet = self._premise.prepared and any(n.startswith(_DOTNET) for n in self._declared)
        premise = {"dotnet-desktop": dotnet, "webview2": self._premise.webview2}
        check = premise_holds("premise.dependencies", measure, premise)
        self._row.add(check.model_copy(update={"name": "premise/dependency state"}))

    def _preparations(self) -> list[_Preparation]:
        return [
            _preparation(name, runtime)
            for name, runtime in self._declared.items()
            if self._premise.prepared and name != _WEBVIEW2
        ]

    def _require(self, preparations: list[_Preparation], seen: Step) -> None:
        checks = [
            prepared("dependency.present", seen[each.detect], seen[each.setup], each.successes)
            for each in preparations
        ]
        if not self._row.add(checks, under="prepare"):
            self._row.end()


def _probes(preparations: list[_Preparation]) -> list[Probe]:
    return [probe for each in preparations for probe in (each.download, each.setup, each.detect)]


def _preparation(name: str, runtime: Dependency) -> _Preparation:
    file = rf"{STAGE}\runtimes\{runtime.file}"
    technology = MSI if file.lower().endswith(".msi") else UNKNOWN
    return _Preparation(
        Download(url=runtime.url, path=file),
        technology.command(file, runtime.arguments, name=name, timeout_seconds=_VENDOR_SECONDS),
        _detection(name, runtime),
        runtime.success_exit_codes,
    )


def _detection(name: str, runtime: Dependency) -> DetectRuntime:
    if not (rule := runtime.detect):
        return DetectRuntime(name=name, path=runtime.present_when_path_exists)
    if rule.kind == "registry":
        # Installed without elevation, WebView2 records itself under the same path in HKCU.
        per_user = [_MACHINE_SOFTWARE.sub(r"HKCU\\Software", key) for key in rule.keys]
        keys = list(dict.fromkeys([*rule.keys, *per_user]))
        return DetectRuntime(name=name, keys=keys, value=rule.value or "")
    is_expression = bool(rule.pattern) and isinstance(rule, InstallersDetect)
    return DetectRuntime(
        name=name, path=rule.path, pattern=rule.pattern or "*", is_expression=is_expression
    )
