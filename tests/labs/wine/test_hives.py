from hypothesis import given, settings
from hypothesis import strategies as st

from tigersetup_lab.labs.wine.hives import Hive, blocks, compare

names = st.text(st.characters(exclude_characters="\\\0", exclude_categories=["Cs"]), min_size=1)
texts = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]))


def hive(keys):
    return Hive(f"WINE REGISTRY Version 2\n{blocks(keys)}".encode())


def data(values):
    return values if values is None else {name: value.data for name, value in values.items()}


@settings(derandomize=True, deadline=None, database=None)
@given(names, st.dictionaries(texts, texts | st.integers(0, 2**32 - 1)))
def test_what_is_written_is_read_back(key, values):
    [(name, before, after)] = compare(hive({}), hive({key: values}))
    assert (name, before, data(after)) == (key, None, values)


def test_a_key_that_only_lost_its_last_subkey_is_not_new():
    found = compare(hive({r"Vendor\App": {"a": 1}}), hive({"Vendor": {}}))
    assert [(key, data(was), now) for key, was, now in found] == [(r"Vendor\App", {"a": 1}, None)]


def test_keys_that_the_file_only_implies_are_reported():
    found = compare(hive({"Vendor Two": {}}), hive({"Vendor Two": {}, r"Vendor\App": {}}))
    assert [key for key, _, _ in found] == ["Vendor", r"Vendor\App"]


def test_a_link_tells_its_target():
    target = r"\Registry\Machine\System\ControlSet001"
    text = (
        "WINE REGISTRY Version 2\n\n[System\\\\CurrentControlSet] 0\n#link\n"
        f'"SymbolicLinkValue"=hex(6):{target.encode("utf-16-le").hex(",")}\n'
    )
    assert Hive(text.encode()).link_target(r"System\CurrentControlSet") == target
    assert hive({r"System\CurrentControlSet": {}}).link_target(r"System\CurrentControlSet") is None
