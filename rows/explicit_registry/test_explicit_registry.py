"""Registry values outside ``Software``, on the real machine hive."""

from dataclasses import replace

import pytest

from tigersetup_lab import Row, Run, Trait
from tigersetup_lab.checks.tigersetup import (
    converged,
    ended,
    has_finding,
    owns_value,
    transaction_kind,
    verifies,
)
from tigersetup_lab.evidence.paths import split
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.suite.common.batch import Batch
from tigersetup_lab.suite.features.resource_checks import (
    Survey,
    as_declared,
    follow_selection,
    replaceable,
)
from tigersetup_lab.suite.features.resources import explicit_values, keys_above
from tigersetup_lab.suite.traits import SuiteTrait


@pytest.mark.lab_row(
    id="explicit-registry", needs=[SuiteTrait.EXPLICIT_REGISTRY, Trait.MACHINE_SCOPE]
)
def test_explicit_registry(row: Row, package: TigerSetup) -> None:
    """A Windows setting is written, left to an administrator, repaired and given back."""
    site, defaults = package.site("machine"), package.contents.selection()
    values = explicit_values(site)
    dwords = [value for value in values if value.facts["type"] == "REG_DWORD"]
    if not (dwords and defaults):
        row.skip("the package lacks an option, or a DWORD outside Software")
    setting, batch = dwords[0], Batch(row)
    before, installed, edited, repaired, after = (
        Survey(site, [*values, *keys_above(values)]) for _ in range(5)
    )

    batch.part("explicit.baseline", *before).expect(
        lambda seen: replaceable("setting.preexists", seen, before, setting)
    )

    install = package.install("machine")
    verify, inspect = package.verify("machine"), package.inspect("machine")
    batch.part("explicit.install", install, verify, inspect, *installed).expect(
        lambda seen: ended("install", seen[install], outcome="installed"),
        lambda seen: [*ended("verify", seen[verify]), *ended("inspect", seen[inspect])],
        lambda seen: verifies("verify.status", seen[verify]),
        lambda seen: follow_selection(seen, installed, before, defaults),
        lambda seen: [
            owns_value("owned", seen[inspect], v.subject.partition("\\")[2]) for v in values
        ],
    )

    # Naming any option makes a run of the same version reconcile.
    stated = dict([next(iter(defaults.items()))])
    reinstall = package.install("machine", name="reinstall", options=stated)
    key, name = split(setting.subject)
    opposite = int(not setting.facts["data"])
    theirs = replace(setting, facts=setting.facts | {"data": opposite})
    words = ["add", key, "/v", name, "/t", "REG_DWORD", "/d", str(opposite), "/f", "/reg:64"]
    edit = Run(name="edit", executable=r"%SystemRoot%\System32\reg.exe", arguments=words)
    again = package.install("machine", name="reinstall-after-change", options=stated)
    notice = package.verify("machine", name="verify-after-change")
    repair = package.repair("machine")
    probes = (reinstall, edit, again, notice, *edited, repair, *repaired)
    batch.part("explicit.reconcile", *probes).expect(
        lambda seen: ended("reinstall", seen[reinstall], outcome="installed"),
        lambda seen: converged("reinstall.clean", seen[reinstall]),
        lambda seen: ended("edit", seen[edit]),
        lambda seen: ended(again.name, seen[again], outcome="installed"),
        lambda seen: has_finding("preserved", seen[again], "registry_value_modified_preserved"),
        lambda seen: as_declared("preserved.value", seen, edited, theirs),
        lambda seen: has_finding("verify.modified", seen[notice], "registry_value_modified"),
        lambda seen: ended("repair", seen[repair], outcome="installed"),
        lambda seen: transaction_kind("repair.kind", seen[repair], "repair"),
        lambda seen: as_declared("repair.value", seen, repaired, setting),
    )

    uninstall = package.uninstall("machine")
    batch.part("explicit.uninstall", uninstall, *after).expect(
        lambda seen: ended("uninstall", seen[uninstall], outcome="uninstalled"),
        lambda seen: follow_selection(seen, after, before, None),
    )
    batch.run()
