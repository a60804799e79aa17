"""The reader of Windows' saved hives, against hivex, which reads and writes them independently."""

import json
import random
import subprocess
from pathlib import Path

import pytest

from benchmark.hive_writer import HiveWriter
from tigersetup_lab.guest.snapshots import binary_hive, hives
from tigersetup_lab.guest.snapshots.values import from_bytes

DUMP = """
def dump(node, path):
    values = {h.value_key(v): h.value_value(v) for v in h.node_values(node)}
    yield path, {name: (kind, data.hex()) for name, (kind, data) in values.items()}
    for child in h.node_children(node):
        yield from dump(child, (path + "\\\\" + h.node_name(child)).lstrip("\\\\"))
print(json.dumps(dict(dump(h.root(), ""))))
"""


def hivex(file, script):
    """Debian's binding is for the system's Python."""
    python = Path("/usr/bin/python3")
    if not python.exists() or subprocess.run([python, "-c", "import hivex"]).returncode:
        pytest.skip("python3-hivex is not installed")
    start = "import hivex, json, sys; h = hivex.Hivex(sys.argv[1], write=True)\n"
    return subprocess.check_output([python, "-c", start + script, file], text=True)


def read_by_hivex(file):
    return {
        key: {name: from_bytes(kind, bytes.fromhex(data)) for name, (kind, data) in values.items()}
        for key, values in json.loads(hivex(file, DUMP)).items()
    }


def generated(file, lists=b"lh", *, empty=False):
    chance = random.Random(1)

    def key(writer, name, depth):
        sizes = [0, 1, 4, 5, 300, 16344, 16345, 40_000] if depth else []
        values = {f"{'é€'[size % 2]}{size}": (3, chance.randbytes(size)) for size in sizes}
        values[""] = 1, f"{name}\0".encode("utf-16-le")
        many = [f"{n:04}" for n in range(700 if name == "Plain" else 3)]
        names = {2: ["Plain", "Ünï", "Łódź"], 1: many}
        return writer.key(name, values, [key(writer, n, depth - 1) for n in names.get(depth, ())])

    with file.open("wb") as opened:
        writer = HiveWriter(opened, lists)
        writer.finish(writer.key("root", {}) if empty else key(writer, "root", 2))
    return file


@pytest.mark.parametrize("lists", [b"lh", b"lf", b"li"])
def test_it_reads_what_hivex_reads(tmp_path, lists):
    nothing, file = generated(tmp_path / "empty", empty=True), generated(tmp_path / "hive", lists)
    assert all(mark in file.read_bytes() for mark in (b"ri\x02\0", b"db\x03\0"))
    assert {key: now for key, _, now in hives.compare(nothing, file)} == read_by_hivex(file)


def test_it_finds_just_what_hivex_changed(tmp_path):
    old, new = generated(tmp_path / "old", empty=True), tmp_path / "new"
    hivex(
        old,
        """
plain = h.node_add_child(h.root(), "Plain")
for n in range(4):
    h.node_set_value(h.node_add_child(plain, f"{n:04}"), {"key": "", "t": 3, "value": b"hello"})
h.commit(None)
""",
    )
    new.write_bytes(old.read_bytes())
    hivex(
        new,
        r"""
plain = h.node_get_child(h.root(), "Plain")
h.node_set_value(h.node_get_child(plain, "0001"), {"key": "n", "t": 11, "value": b"\1" + bytes(7)})
added = h.node_add_child(h.node_add_child(plain, "0001 new"), "Żółw")
queue = "a\0\0b\0c\0\0".encode("utf-16-le")
h.node_set_value(added, {"key": "Queue", "t": 7, "value": queue})
h.node_delete_child(h.node_get_child(plain, "0002"))
h.commit(None)
""",
    )
    before, after = read_by_hivex(old), read_by_hivex(new)
    found = {key: (was, now) for key, was, now in hives.compare(old, new)}

    assert {*found} == {rf"Plain\{key}" for key in ("0001", "0001 new", r"0001 new\Żółw", "0002")}
    assert found == {key: (before.get(key), after.get(key)) for key in found}
    assert found[r"Plain\0001"][1]["n"] == {"type": "REG_QWORD", "data": 1}
    assert found[r"Plain\0001 new\Żółw"][1]["Queue"]["data"] == ["a", "", "b", "c"]


def test_a_value_rewritten_in_its_place_is_found_by_the_keys_write_time(tmp_path):
    for name, number in (("old", 1), ("new", 2)):
        with (tmp_path / name).open("wb") as file:
            writer = HiveWriter(file)
            key = writer.key("Key", {"v": (4, bytes([number, 0, 0, 0]))}, written=number)
            writer.finish(writer.key("root", {}, [key]))
    [(key, was, now)] = hives.compare(tmp_path / "old", tmp_path / "new")
    assert (key, was["v"]["data"], now["v"]["data"]) == ("Key", 1, 2)


def test_a_damaged_hive_is_an_error_and_a_containers_layer_is_not_whole(tmp_path):
    good = generated(tmp_path / "good")
    content = good.read_bytes()
    (tmp_path / "bad").write_bytes(content.replace(b"lh\x03\0", b"??\x03\0"))
    with pytest.raises(ValueError, match="no list of keys"):
        [*hives.compare(good, tmp_path / "bad")]
    assert binary_hive.is_whole(content)
    assert not binary_hive.is_whole(content[:24] + b"\x06" + content[25:])
