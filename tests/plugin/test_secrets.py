"""Secrets reach the installer, and nothing that is shown or stored."""

import json
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from xml.etree import ElementTree

import pytest
from small_installers import insert, msi, nsis
from support import check

from tigersetup_lab.checks.core import shortened
from tigersetup_lab.cli import main
from tigersetup_lab.labs.documents import JobResult
from tigersetup_lab.labs.stored_output import STORED_CHARACTERS, abridged
from tigersetup_lab.results.folder import RunFolder
from tigersetup_lab.results.masking import Secrets
from tigersetup_lab.results.saved import SavedRun
from tigersetup_lab.running.secret_arguments import learn_arguments

SECRET = "Tr0ub4dor-and-3"


def secrets_of(*words):
    learn_arguments(secrets := Secrets(), words)
    return secrets


def leaks(folder, secret):
    spellings = [secret.lower().encode(encoding) for encoding in ("utf-8", "utf-16-le")]
    spellings += [secret.encode(encoding).hex().encode() for encoding in ("utf-8", "utf-16-le")]
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file for file in files if any(s in file.read_bytes().lower() for s in spellings)]


@pytest.mark.parametrize(
    "words",
    [
        ["/PASSWORD={}"],
        ["PIDKEY={}"],
        ["/serial:{}"],
        ["--api-token", "{}"],
        ["--api-token {}"],
        ["-Password", "{}"],
        ['DB_PWD="{}"'],
        ['/v"/qn LICENSE_KEY={} ALLUSERS=1"'],
        ["/KEY={} /S"],
        ["CONNECTION=Server=db;Password={};Pooling=no"],
        ["/URL=https://example.invalid/?token={}&x=1"],
        ["/ARGS=-q --secret {} -v"],
    ],
)
def test_an_argument_named_like_a_secret_is_one(words):
    secrets = secrets_of(*(word.format(SECRET) for word in words))
    assert secrets.text(f"got {SECRET}, and {SECRET.upper()}.") == "got ***, and ***."


@pytest.mark.parametrize(
    "words",
    [["/KEYBOARD=polish"], ["SERIALPORT=polish"], ["/BYPASS=polish"], ["/NOKEY", "/polish"]],
)
def test_a_look_alike_is_none(words):
    assert not secrets_of(*words)


def test_a_value_that_is_common_is_masked_only_after_its_name():
    secrets = secrets_of("/KEY=1", "--pin", "42", "SAVEPASSWORD=true")
    said = "/KEY=1 --pin 42 SAVEPASSWORD=true: exit code 1, true after 42 s"
    assert secrets.text(said) == "/KEY=*** --pin *** SAVEPASSWORD=***: exit code 1, true after 42 s"
    assert secrets.document(["--pin", "42", "42"]) == ["--pin", "***", "42"]


@pytest.mark.parametrize("most", range(6, 60, 4))
def test_a_cut_leaves_no_part_of_a_secret(most):
    masked = secrets_of(f"KEY={SECRET}").text(shortened(f"<{SECRET}{'_' * 60}{SECRET}>", most))
    assert not any(SECRET[start : start + 3] in masked for start in range(len(SECRET) - 2))


def test_an_output_cut_for_storage_leaves_no_part_of_a_secret():
    filler = "_" * (STORED_CHARACTERS // 2 - 8)
    answer = {"value": {"stdout": filler + SECRET * 2 + filler}}
    stored = abridged(JobResult.model_validate({"result": {"answers": [answer]}}))
    [masked] = secrets_of(f"KEY={SECRET}").document(stored.result.answers)
    assert masked["value"]["stdout"].replace("_", "").split("\n")[::2] == ["***", "***"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("secret", ["gehéim€", "x"])
def test_a_log_stays_readable_in_its_encoding(encoding, secret):
    (secrets := Secrets()).add(secret)
    masked = secrets.file("a.log", f"Next é: {secret} exits\r\n".encode(encoding))
    assert masked.decode(encoding) == "Next é: *** exits\r\n"


def test_escaped_and_encoded_spellings_are_masked():
    secret = 'pa"ss\\wörd &1'
    (secrets := Secrets()).add(secret)
    for spelt in (json.dumps(secret), repr(secret), secret.encode("utf-16-le").hex()):
        assert secrets.text(spelt).strip("'\"") == "***"
    assert "***" in secrets.text(b64encode(f"user:{secret}".encode()).decode())


def test_a_number_in_the_registry_is_masked():
    value = {"type": "REG_DWORD", "data": 135790}
    assert secrets_of("PIN=135790").document(value) == value | {"data": "***"}


ROWS = f"""
import warnings

GIVEN = "{SECRET}"

def test_fails(row):
    command = Run(name="install", executable="setup.exe /X={SECRET}")
    row.check("exit", False, row.job("install", command)[command].command_line, "{SECRET}")

def test_breaks(row, record_property):
    print("{SECRET}")
    record_property("given", "{SECRET}")
    warnings.warn(GIVEN)
    raise ValueError("{SECRET}")

def test_skips(row):
    row.skip("{SECRET}")

def test_passes(row):
    row.check("fine", True, "1 a 20 PASS")
"""
VERDICTS = {"fails": "FAIL", "breaks": "ERROR", "skips": "SKIP", "passes": "PASS"}


def test_failures_tracebacks_and_captured_output_are_masked(suite):
    options = ("--junitxml=results/j.xml", "-o", "junit_logging=all", "-l", "-rA", "-Wdefault")
    outcome = suite(ROWS, f"--lab-secret={SECRET}", *options)
    assert outcome.statuses == VERDICTS
    assert SECRET not in outcome.output
    assert leaks(outcome.folder.parent, SECRET) == []


def test_a_labs_file_is_never_among_the_results_unmasked(tmp_path):
    folder = RunFolder(tmp_path, secrets_of(f"KEY={SECRET}"))
    with suppress(KeyboardInterrupt), folder.lent("lab/row") as output:
        (output / "install.log").write_text(f"KEY is {SECRET}", "utf-16")
        assert leaks(tmp_path, SECRET) == []
        raise KeyboardInterrupt
    assert (tmp_path / "lab/row/install.log").read_text("utf-16") == "KEY is ***"
    assert not output.exists()


def test_no_secret_garbles_the_results(suite):
    words = ("1", "a", '"', "20", "PASS", "FAIL", "fails", "status", "value", "install", "json")
    outcome = suite(ROWS, *(f"--lab-secret={word}" for word in words))
    assert {record.row: record.status for record in SavedRun(outcome.folder).records} == VERDICTS
    assert "Report: " in outcome.output


def test_the_printed_entry_for_a_masked_subject_accepts_it(suite, pytester):
    options = (f"--lab-secret={SECRET}", "--lab-rows=fails")
    entries = (suite(ROWS, *options).folder / "accept" / "entries.json").read_text()
    pytester.makefile(".json", mine=entries.replace("...", "meant"))
    outcome = suite(ROWS, *options, "--lab-package=sample-nsis", "--lab-matrix=mine.json")
    assert outcome.statuses == {"fails": "PASS"}


@pytest.mark.parametrize("stray", [f"/PASSWORD={SECRET}", f"--password={SECRET}"])
def test_a_refusal_does_not_repeat_a_secret(tmp_path, stray):
    outcome = check(tmp_path, nsis(tmp_path), stray)
    assert outcome.exit_code == pytest.ExitCode.USAGE_ERROR
    assert stray.replace(SECRET, "***") in outcome.output
    assert SECRET not in outcome.output


@pytest.mark.wine
def test_a_hidden_property_is_masked_in_logs_and_diffs_from_a_worker(tmp_path):
    value = '<RegistryValue Root="HKLM" Key="Software\\App" Name="N" Type="string" Value="[WORD]"/>'
    hidden = insert("Property", Property="MsiHiddenProperties", Value="OTHER;WORD")
    installer = msi(tmp_path, beside=value, sql=[hidden])
    options = ("--lab-rows=clean", "--junitxml=results/junit.xml", "-n", "1")
    outcome = check(tmp_path, installer, f"--lab-argument=WORD={SECRET}", *options)
    assert outcome.exit_code == 0
    assert SECRET not in outcome.output
    assert leaks(tmp_path / "results", SECRET) == []
    assert r"REG_SZ \"***\"" in (outcome.folder / "changes" / "clean.json").read_text()
    assert ElementTree.parse(tmp_path / "results" / "junit.xml").find(".//testcase") is not None
    [log, *_] = (file for step in outcome.record("clean")["steps"] for file in step["artifacts"])
    assert sha256((outcome.folder / log["path"]).read_bytes()).hexdigest() == log["sha256"]
    assert main(["report", str(outcome.folder)]) == 0
