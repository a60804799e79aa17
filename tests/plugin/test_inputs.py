import pytest
from support import check

ROWS = """
    @pytest.mark.parametrize("n", [case("M1", 1), case("M10", 2, checkpoint=True)])
    def test_row(row, package, n):
        row.job("install", package.install())
        row.check("fine", True, "All is well.")
"""


def refusal(outcome, fake_lab):
    assert outcome.exit_code == pytest.ExitCode.USAGE_ERROR
    assert not fake_lab.leases
    assert not outcome.folder.exists()
    assert "Traceback" not in outcome.output
    return outcome.output


@pytest.mark.parametrize(
    ("selection", "chosen"),
    [("--lab-rows=M1", ["M1"]), ("-mcheckpoint", ["M10"]), ("-kM10", ["M10"])],
)
def test_rows_are_selected_by_id_marker_or_keyword(suite, selection, chosen):
    assert list(suite(ROWS, selection).statuses) == chosen


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--lab-rows=m1", "no such row. Did you mean M1?"),
        (
            "--lab-package=nothing",
            "There is no packages/nothing. The packages are TigerSetupTestApp, ",
        ),
        ("--lab-installer=gone.exe", "gone.exe: No such file or directory. Give the path"),
        ("--lab-installer=.", "Is a directory"),
        ("--lab-installer=", "--lab-installer is empty"),
        ("--lab-previous=old.exe", "Add --lab-installer"),
        ("--lab=qemu", "Use --lab wine or --lab tigerwinlab"),
        ("--lab-repeat=0", "from 1 to 20"),
        ("--lab-baseline=Win7", "Use one of TigerWinLab-Win11-Clean"),
        ("--lab-baseline=TigerWinLab-Win12", "which the lab fake lacks. Use one of"),
        ("--setup-only", "Use --setup-plan"),
        ("--lab=tigerwinlab", "the product must be named"),
    ],
)
def test_a_bad_option_is_refused_with_its_remedy(suite, fake_lab, option, message):
    assert message in refusal(suite(ROWS, option), fake_lab)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: b"", "it is empty"),
        (lambda whole: b"<html>Not found</html>", "neither a Windows executable nor an MSI"),
        (lambda whole: b"PK\3\4" + whole, "a ZIP archive"),
        (lambda whole: whole[:40], "Build or download it again"),
        (lambda whole: whole[:2000], "Build or download it again"),
        (lambda whole: whole[: len(whole) * 3 // 4], "Build or download it again"),
    ],
)
@pytest.mark.parametrize("sample", ["nsis_sample", "msi_sample"])
def test_a_file_that_is_no_installer_is_refused(
    suite, fake_lab, request, pytester, sample, damage, message
):
    whole = request.getfixturevalue(sample)[-1]
    (pytester.path / whole.name).write_bytes(damage(whole.read_bytes()))
    assert message in refusal(suite(ROWS, f"--lab-installer={whole.name}"), fake_lab)


def test_the_matrix_of_the_current_folder_is_read_and_judged(
    suite, fake_lab, pytester, nsis_sample
):
    pytester.makefile(".json", **{"lab-matrix": '{"expcted": {}}'})
    output = refusal(suite(ROWS, f"--lab-installer={nsis_sample[-1]}"), fake_lab)
    assert 'unknown key "expcted"; did you mean "expected"?' in output


def test_two_rows_with_one_id_are_refused(suite, fake_lab):
    twins = ROWS + "\n    @pytest.mark.lab_row('m1')\n    def test_twin(row): pass"
    assert "Two rows have the id M1" in refusal(suite(twins), fake_lab)


def test_a_run_folder_is_never_overwritten(suite):
    first = suite(ROWS, "--lab-run=run-0")
    saved = (first.folder / "M1.json").read_bytes()
    assert "never overwritten" in suite(ROWS, "--lab-run=run-0").output
    assert (first.folder / "M1.json").read_bytes() == saved


def test_options_work_in_the_configuration_file(suite, pytester, msi_sample):
    pytester.makeini(f"[pytest]\nlab_installer = {msi_sample[-1]}\nlab_rows = M10")
    outcome = suite(ROWS)
    assert list(outcome.statuses) == ["M10"]
    assert outcome.record("M10")["package"]["installer"]["technology"] == "MSI"


def test_a_prerequisite_in_the_configuration_file_is_relative_to_it(suite, pytester, fake_lab):
    (pytester.mkdir("elsewhere") / "a.ini").write_text("[pytest]\nlab_prerequisite = Gone.exe /q")
    outcome = suite(ROWS, "-c", "elsewhere/a.ini", "test_rows.py")
    assert f"{pytester.path}/elsewhere/Gone.exe: No such" in refusal(outcome, fake_lab)


def test_a_key_of_the_wrong_type_is_refused(suite, pytester, fake_lab):
    pytester.makepyprojecttoml('[tool.pytest.ini_options]\nlab_rows = ["M1"]')
    outcome = suite(ROWS, "-Wignore::DeprecationWarning")
    assert "lab_rows is a list. Write it as one string" in refusal(outcome, fake_lab)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-n2", "--lab-rows=clen"], "Did you mean clean?"),
        (["-n2", "--dist=each"], "Leave out --dist each"),
        (["--lab-installer", "Other.exe"], "check takes one installer"),
        (["--lab-session", "--lab-strict"], "--lab-session: expected one argument"),
    ],
)
def test_check_refuses_with_the_cause(tmp_path, fake_lab, nsis_sample, options, message):
    assert message in refusal(check(tmp_path, nsis_sample[-1], *options), fake_lab)


@pytest.mark.wine
def test_check_ignores_the_folders_own_pytest_set_up(tmp_path, nsis_sample):
    keys = "strict = true\nof_another_plugin = 1\nusefixtures = database\ntimeout = 0.001"
    (tmp_path / "pytest.ini").write_text(f"[pytest]\n{keys}")
    assert check(tmp_path, nsis_sample[-1], "--lab-rows=offline").statuses == {"offline": "PASS"}


def test_check_needs_no_automatic_loading_of_plugins(tmp_path, nsis_sample):
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    outcome = check(tmp_path, nsis_sample[-1], "--collect-only", env=environment)
    assert (outcome.exit_code, "test_clean" in outcome.output) == (0, True)


def test_collecting_needs_no_lab_and_writes_nothing(suite, fake_lab):
    outcome = suite(ROWS, "--collect-only")
    assert (outcome.exit_code, fake_lab.closed, outcome.folder.parent.exists()) == (0, False, False)


def test_the_plugin_is_inert_in_a_project_without_rows(pytester):
    pytester.makepyfile("""
        import sys
        import pytest

        @pytest.fixture
        def package():
            return "theirs"

        @pytest.mark.parametrize("row", [1])
        def test_their_own(row, package):
            assert (row, package) == (1, "theirs")
            ours = {name for name in sys.modules if name.startswith("tigersetup_lab.")}
            assert {name.split(".", 1)[1] for name in ours if ".plugin" not in name} <= {
                "baselines", "built_in_labs", "errors", "installers", "installers.built_in",
                "option", "suite",
            }
            assert "pydantic" not in sys.modules
            assert not {"pydantic", "jsonschema"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    assert not (pytester.path / "results").exists()


def test_an_installer_elsewhere_does_not_hide_the_configuration_file(pytester, nsis_sample):
    pytester.makeini("[pytest]\ntestpaths = wanted\nfilterwarnings = error")
    pytester.makepyfile(**{"wanted/test_a": "def test_a(row): ...", "test_b": "raise SystemError"})
    result = pytester.runpytest_subprocess("--lab-installer", nsis_sample[-1], "--collect-only")
    result.stdout.fnmatch_lines(["configfile: tox.ini", "*1 test collected*"])
    assert (result.ret, result.errlines) == (0, [])
