"""The seed's probes give a machine what Wine's image holds from the start."""

import pytest
from labs.holder import opened

from tigersetup_lab import DeleteValue, ReadVariable, RemoveFile
from tigersetup_lab.evidence.noise import significant
from tigersetup_lab.evidence.snapshot import TakeSnapshot
from tigersetup_lab.labs import seed
from tigersetup_lab.labs.contract import Policy


@pytest.mark.wine
def test_the_probes_replace_what_was_taken_and_add_nothing_twice(tmp_path):
    before, bare, after = TakeSnapshot(), TakeSnapshot(), TakeSnapshot()
    path, console = ReadVariable(variable="Path"), r"HKCU\Console\Neighbour Notes"
    removals = [RemoveFile(path=file) for file in seed.FILES]
    removals += [DeleteValue(key=console, value="QuickEdit")]
    with opened(tmp_path, lab="wine") as holder:
        first = holder.job(before, *removals, bare, path, policy=Policy.FIRST_STEP)
        seeded = holder.job(*seed.probes(first[path].machine), after)[after]
    # On some machines, two names of the temporary folder mean one folder.
    files = {first[before].folders.expand(file).lower() for file in seed.FILES}
    taken = {change.path.lower() for change in significant(first[before], first[bare])}
    assert taken == {*files, console.lower()}
    assert significant(first[before], seeded) == []
    assert [*seed.probes(None)][-1].text == f";{seed.EDITOR}"
