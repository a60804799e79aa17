"""The guest's comparison of files, and the journal that may shorten it, on a model of NTFS."""

import random
import struct
from dataclasses import dataclass, field
from itertools import count

import pytest

from tigersetup_lab.guest.snapshots import journal, tree

_clock = count(1)


@dataclass
class Node:
    content: str | None = None
    children: dict = field(default_factory=dict)
    id: int = field(default_factory=_clock.__next__)
    changed: int = field(default_factory=_clock.__next__)
    denied: bool = False


class Model:
    """Every write keeps the file's write time, as an installer may."""

    def __init__(self):
        self.root, self.listed, self.hashed = Node(), [], []

    def at(self, path):
        node = self.root
        for name in path.split("\\")[1:]:
            node = node.children[name]
        return node

    def listing(self, folder):
        self.listed.append(folder)
        entries = {
            name: (tree.IS_FOLDER, n.id, 0, 0, 0)
            if n.content is None
            else (tree.IS_FILE, n.id, len(n.content), n.changed, 0)
            for name, n in self.at(folder).children.items()
        }
        return None if self.at(folder).denied else entries

    def digest(self, file):
        self.hashed.append(file)
        return None if self.at(file).denied else f"hash of {self.at(file).content}"

    def everything(self, path="C:"):
        for name, node in self.at(path).children.items():
            below = f"{path}\\{name}"
            yield below, tree.FOLDER if node.content is None else f"hash of {node.content}"
            yield from self.everything(below)

    def stir(self, chance):
        """Make one change, and return the ids of the folders that NTFS would name for it."""
        folders = ["C:", *(path for path, held in self.everything() if held == tree.FOLDER)]
        source, target = chance.choice(folders), chance.choice(folders)
        here, there, name = self.at(source), self.at(target), chance.choice("abcd")
        action, node = chance.randrange(6), here.children.get(name)
        if action < 3:
            here.children[name] = Node(chance.choice([None, None, "x", "y", "zz"]))
        elif action == 3 and node and node.content:
            node.content, node.changed = chance.choice("xy"), next(_clock)
        elif node and action == 4 and not f"{target}\\".startswith(f"{source}\\{name}\\"):
            there.children[chance.choice("abcd")] = here.children.pop(name)
        else:
            here.children.pop(name, None)
        return {here.id, there.id}


@pytest.mark.parametrize("hinted", [False, True])
def test_it_finds_exactly_what_differs_whatever_was_done(hinted):
    for seed in range(300):
        chance, disk = random.Random(seed), Model()
        for _ in range(40):
            disk.stir(chance)
        reference, before = tree.record(disk, ["C:"]), dict(disk.everything())
        touched, digests = set(), {}
        for _ in range(3):
            touched.update(*(disk.stir(chance) for _ in range(3)))
            found = tree.Comparison(disk, reference, digests, touched if hinted else None)
            after, digests = dict(disk.everything()), found.digests
            assert found.was == dict(before.items() - after.items()), seed
            assert found.now == dict(after.items() - before.items()), seed


def machine(**folders):
    disk = Model()
    for folder, files in folders.items():
        disk.root.children[folder] = Node(None, {name: Node(text) for name, text in files.items()})
    reference = tree.record(disk, ["C:"])
    disk.listed, disk.hashed = [], []
    return disk, reference


def test_only_touched_folders_are_listed_and_only_changed_files_hashed_once():
    disk, reference = machine(a={"old": "x"}, b={"other": "y"})
    disk.at(r"C:\a").children["new"] = Node("z")
    first = tree.Comparison(disk, reference, {}, {disk.at(r"C:\a").id})
    assert disk.listed == ["C:", r"C:\a"]
    assert tree.Comparison(disk, reference, first.digests).now == first.now
    assert disk.hashed == [r"C:\a\new"]


def test_of_a_file_too_large_to_hash_beforehand_only_what_is_known_is_told():
    large = "x" * 300_000
    files = dict.fromkeys(("touched", "grown", "deleted"), large)
    disk, reference = machine(a=files, Windows={"touched": large})
    del disk.at(r"C:\a").children["deleted"]
    disk.at(r"C:\a\grown").content += "x"
    for path in (r"C:\a\touched", r"C:\Windows\touched"):
        disk.at(path).changed += 1
    assert tree.Comparison(disk, reference, {}, system=r"C:\WINDOWS").was == {
        r"C:\a\touched": tree.UNREAD,
        r"C:\a\grown": "300000 bytes",
        r"C:\a\deleted": "300000 bytes",
    }


def test_what_is_denied_is_told_as_such_and_not_as_gone():
    disk, reference = machine(closed={"kept": "x"}, a={})
    disk.at(r"C:\closed").denied = True
    disk.at(r"C:\a").children |= {"locked": Node("xy", denied=True), "new": Node(denied=True)}
    found = tree.Comparison(disk, reference, {})
    assert found.was == {r"C:\closed": tree.FOLDER}
    assert found.now == {
        r"C:\closed": tree.UNLISTABLE,
        r"C:\a\new": tree.UNLISTABLE,
        r"C:\a\locked": "2 bytes that cannot be read",
    }


def test_a_folder_that_only_changed_its_case_holds_nothing_new():
    disk, reference = machine(app={"file": "x"})
    disk.root.children["App"] = disk.root.children.pop("app")
    found = tree.Comparison(disk, reference, {})
    assert (found.was, found.now) == ({}, {})


def volume(records, *, journal_id=7, version=2, oldest=0):
    """Answers with one record at a time, in the layouts of ``winioctl.h``."""

    def control(code, request):
        if code == journal.QUERY:
            return struct.pack("<QqqqqQQ", journal_id, oldest, len(records), 0, 0, 0, 0)
        start = struct.unpack("<qIIQQQ", request)[0]
        if start < oldest:
            raise OSError("the journal entry has been deleted")
        folder, name = records[start][0], records[start][1].encode("utf-16-le")
        fields = (60 + len(name), version, 0, 99, folder, start, 0, 0x100, 0, 0, 0, len(name), 60)
        return struct.pack("<q", start + 1) + struct.pack("<IHHQQqqIIIIHH", *fields) + name

    return control


RECORDS = [(1, "before"), (2 << 48 | 5, "a"), (3, "canary")]


def test_the_journal_names_the_folders_touched_since_the_reference():
    assert journal.touched(volume(RECORDS), (7, 1), (3, "canary")) == {2 << 48 | 5, 3}


@pytest.mark.parametrize(
    "control",
    [
        pytest.param(volume(RECORDS[:2]), id="no canary"),
        pytest.param(volume([*RECORDS[:2], (4, "canary")]), id="other ids than a listing's"),
        pytest.param(volume(RECORDS, journal_id=8), id="made anew"),
        pytest.param(volume(RECORDS, oldest=2), id="wrapped around"),
        pytest.param(volume(RECORDS, version=3), id="unknown records"),
    ],
)
def test_a_journal_in_doubt_gives_no_hint(control):
    assert journal.touched(control, (7, 1), (3, "canary")) is None
