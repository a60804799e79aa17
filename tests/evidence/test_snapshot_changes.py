"""Snapshots are told as differences from a reference; comparing them must not depend on that."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tigersetup_lab.evidence.folders import Folders
from tigersetup_lab.evidence.noise import significant
from tigersetup_lab.evidence.registry import Value
from tigersetup_lab.evidence.snapshot import Contents, Snapshot, changes
from tigersetup_lab.labs.wine.quirks import QUIRKS

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
values = st.builds(
    Value, type=st.sampled_from(["REG_SZ", "REG_EXPAND_SZ"]), data=st.sampled_from("xy")
)
machines = st.builds(
    Contents,
    files=st.dictionaries(st.sampled_from("abcd"), st.sampled_from(["folder", "1", "2"])),
    keys=st.dictionaries(
        st.sampled_from("klm"), st.dictionaries(st.sampled_from(["", "v"]), values)
    ),
)


def snapshot(machine, reference=None):
    def differing(one, other):
        return Contents(
            files={path: item for path, item in one.files.items() if other.files.get(path) != item},
            keys={key: item for key, item in one.keys.items() if other.keys.get(key) != item},
        )

    reference = reference or Contents()
    was, now = differing(reference, machine), differing(machine, reference)
    return Snapshot(was=was, now=now, folders=Folders(paths={}))


@seeded
@given(machines, machines, machines)
def test_the_reference_makes_no_difference(reference, before, after):
    relative = changes(snapshot(before, reference), snapshot(after, reference))
    assert sorted(relative, key=repr) == sorted(
        changes(snapshot(before), snapshot(after)), key=repr
    )


@seeded
@given(machines, machines)
def test_there_are_changes_exactly_when_the_machines_differ(before, after):
    assert bool(changes(snapshot(before), snapshot(after))) == (before != after)


def test_names_are_compared_without_regard_to_case():
    value = Value(type="REG_SZ", data="x")
    one = Contents(files={r"C:\App": "1"}, keys={r"HKLM\App": {"Path": value}})
    other = Contents(files={r"c:\APP": "1"}, keys={r"hklm\app": {"PATH": value}})
    assert changes(snapshot(one), snapshot(other)) == []


def test_only_the_systems_temporary_folders_are_noise():
    folders = Folders(paths={"TEMP": r"C:\users\u\Temp", "APPDATA": r"C:\users\u\Roaming"})
    files = {r"C:\users\u\Temp\setup.tmp": "1", r"C:\users\u\Roaming\App\Temp\left.bin": "1"}
    found = significant(
        Snapshot(folders=folders), Snapshot(now=Contents(files=files), folders=folders)
    )
    assert [change.path for change in found] == [r"C:\users\u\Roaming\App\Temp\left.bin"]


def on_wine(taken):
    return taken.model_copy(update={"quirks": QUIRKS})


def test_a_redirected_known_folder_is_no_noise():
    def documents_in(path, **more):
        key = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\User Shell Folders"
        values = {"Personal": path, **more}
        keys = {key: {name: Value(type="REG_SZ", data=data) for name, data in values.items()}}
        return on_wine(snapshot(Contents(keys=keys)))

    found = significant(documents_in("C:/Mine"), documents_in("C:/App", Fonts="C:/Fonts"))
    assert [change.name for change in found] == ["Personal"]


def test_only_an_interface_of_the_clean_machine_may_name_another_type_library():
    windows, product = (rf"HKLM\Software\Classes\Interface\{{{name}}}\TypeLib" for name in "AB")

    def naming(version, *keys):
        return Contents(keys={key: {"Version": Value(type="REG_SZ", data=version)} for key in keys})

    clean = naming("1.0", windows)
    before, after = (on_wine(snapshot(naming(v, windows, product), clean)) for v in ("1.0", "2.0"))
    assert [change.path for change in significant(before, after)] == [product]
