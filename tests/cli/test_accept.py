"""``tigersetup-lab accept``, and the file that it edits."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_runs import failed, record, save, warned

from tigersetup_lab.checks.acceptance import Acceptances
from tigersetup_lab.cli import main
from tigersetup_lab.installers.matrix import Acceptance, read_matrix
from tigersetup_lab.results.matrix_editing import with_entries

FILE = failed("leftover.file", r"%INSTALLROOT%\Zoë.log").under("uninstall")
LOST = failed("damage.lost", r"C:\users\Me\Documents\a.txt").under("uninstall")
KEY = warned("leftover.key", r"HKCU\Software\App").under("uninstall")
OF_LAB = warned("lab.lacked", "PowerShell").model_copy(update={"about": "lab"})


@pytest.fixture
def matrix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "run", record("clean", FILE, LOST, KEY, OF_LAB))
    return tmp_path / "lab-matrix.json"


def accept(*words):
    return main(["accept", "run", "--reason", "It is meant", *words])


def covered(matrix):
    entries = Acceptances(read_matrix(matrix).accept)
    return [check for check in (FILE, LOST, KEY, OF_LAB) if entries.reason(check, "clean")]


def test_all_the_installers_findings_are_accepted_once(matrix):
    assert accept() == 0
    assert covered(matrix) == [FILE, LOST, KEY]
    assert read_matrix(matrix).package == "App"
    first = matrix.read_bytes()
    assert (accept(), matrix.read_bytes()) == (0, first)


@pytest.mark.parametrize(
    ("chosen", "checks"),
    [(["1"], [LOST]), (["2", "3"], [FILE, KEY]), (["leftover.key"], [KEY])],
)
def test_only_the_chosen_ones_are(matrix, chosen, checks):
    assert (accept(*chosen), covered(matrix)) == (0, checks)


@pytest.mark.parametrize(
    ("words", "content", "said"),
    [
        (["1", "9"], "{}", "no finding 9. Its findings are: 1 (damage.lost), 2"),
        (["4"], "{}", "is about the lab"),
        (["--reason", "..."], "{}", "Say why"),
        ([], '{"accept": [],}', "is not a valid lab-matrix.json"),
        ([], '{"package": "Other"}', 'describes "Other"'),
        (["--lab-matrix", "gone/matrix.json"], "{}", "Cannot write"),
    ],
)
def test_a_refusal_changes_nothing(matrix, capsys, words, content, said):
    matrix.write_text(content)
    assert accept(*words) == 4
    assert said in capsys.readouterr().err
    assert matrix.read_text() == content
    assert {path.name for path in matrix.parent.iterdir()} == {"run", matrix.name}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_layout_encoding_mode_and_link_stay(matrix, encoding):
    start = '{\r\n\t"accept": [\r\n\t\t{ "code":"exit", "reason":"ë ]" }'
    end = '\r\n\t],\r\n\t"package"  : "App"\r\n}'
    (real := matrix.with_name("real.json")).write_bytes((start + end).encode(encoding))
    real.chmod(0o640)
    matrix.symlink_to(real)
    assert accept("3") == 0
    entry = {"code": KEY.code, "subjects": [KEY.subject], "reason": "It is meant"}
    assert real.read_bytes() == f"{start},\r\n\t\t{json.dumps(entry)}{end}".encode(encoding)
    assert real.stat().st_mode & 0o777 == 0o640


def test_the_file_that_the_run_read_is_the_one_that_grows(matrix, capsys):
    clean, read = record("clean", FILE), matrix.with_name("other.json")
    clean.package.configuration = [str(read)]
    save(matrix.with_name("run"), clean)
    assert accept() == 4
    assert "which is not on this computer" in capsys.readouterr().err
    read.write_text("{}")
    assert (accept(), covered(read), matrix.exists()) == (0, [FILE], False)


TRICKY = st.sampled_from(["accept", '"accept": [', "]", "}", "{", ",", "\n", "\\"])
VALUES = st.recursive(TRICKY, lambda of: st.lists(of, max_size=2) | st.dictionaries(TRICKY, of))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.dictionaries(TRICKY, VALUES), st.sampled_from([None, 0, 4, "\t"]))
def test_entries_are_only_inserted(document, indent):
    if "accept" in document:
        document["accept"] = list(document["accept"])
    before, entry = json.dumps(document, indent=indent), {"code": "exit", "reason": "meant"}
    after = with_entries(before, [Acceptance(**entry)])
    added = [*document.get("accept", ()), entry | {"subject": "*"}]
    assert json.loads(after) == document | {"accept": added}
    remaining = iter(after)
    assert all(character in remaining for character in before)
