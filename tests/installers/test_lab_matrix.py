import json

import pytest
from support import recorded

from tigersetup_lab.errors import InputError
from tigersetup_lab.installers.matrix import read_matrix
from tigersetup_lab.locations import PACKAGES
from tigersetup_lab.results import schemas

TEXT = '{\n  "package": "Żółw",\n  "expected": {"files": ["bin\\\\żółw.exe"]}\n}\n'


def read(tmp_path, content):
    (tmp_path / "lab-matrix.json").write_bytes(content)
    return read_matrix(tmp_path / "lab-matrix.json")


def test_the_originals_file_loads():
    [file] = recorded("*.lab-matrix.json")
    matrix = read_matrix(file)
    assert matrix.expected.minimum_file_count == 50
    assert matrix.dependencies["Microsoft.EdgeWebView2Runtime"].detect.value == "pv"
    schemas.validator("lab-matrix").validate(json.loads(file.read_bytes()))


@pytest.mark.parametrize(
    "file", sorted(PACKAGES.glob("*/lab-matrix.json")), ids=lambda f: f.parent.name
)
def test_the_samples_files_follow_the_published_schema(file):
    schemas.validator("lab-matrix").validate(json.loads(file.read_bytes()))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
def test_it_reads_the_same_however_windows_saved_it(tmp_path, encoding, newline):
    matrix = read(tmp_path, TEXT.replace("\n", newline).encode(encoding))
    assert (matrix.package, matrix.expected.files) == ("Żółw", ["bin\\żółw.exe"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode("cp1250"), "save it as UTF-8"),
        (b"", "line 1, column 1"),
        (b'{"package": "a",}', "no trailing commas"),
        (rb'{"expected": {"files": ["docs\help.md"]}}', "each backslash is written twice"),
        (rb'{"expected": {"files": ["bin\tool.exe"]}}', r"\t is a control character"),
        (b'{"expected": {"Files": []}}', 'unknown key "Files"; did you mean "files"?'),
        (b'{"expected": {"smoke": [{"name": "a", "pth": "b"}]}}', 'did you mean "path"?'),
        (b'{"expected": {"files": "a.exe"}}', "expected.files: Input should be a valid list"),
        (b'{"package": "a", "package": "b"}', 'the key "package" is given twice'),
        (b'{"schemaVersion": 2}', "schemaVersion"),
        (b'{"accept": [{"code": "leftover.file"}]}', "accept.0.reason: Field required"),
        (b"[]", "at the top level"),
        (b"[" * 100_000, "recursion"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match="is not a valid lab-matrix") as refusal:
        read(tmp_path, content)
    assert message in str(refusal.value)
