from tigersetup_lab.labs.contract import Policy

PASSES = 'row.check("fine", True, "All is well.")'


def test_only_a_rows_first_step_starts_from_the_baseline(suite, fake_lab):
    suite(f"""
        @pytest.mark.parametrize("n", [case("one", 1), case("two", 2)])
        def test_chain(row, n):
            row.job("first")
            row.job("second")
            {PASSES}
    """)
    policies = [lease.policy for lease in fake_lab.leases]
    assert policies == [Policy.FIRST_STEP, Policy.LATER_STEP] * 2
    assert Policy.FIRST_STEP.value == ("Baseline", "PreserveUntilSessionEndOrNextLease")
    assert Policy.LATER_STEP.value == ("DontCare", "PreserveUntilSessionEndOrNextLease")


def test_each_baseline_has_one_session_closed_before_the_next(suite, fake_lab):
    rows = 'case("a", 0, baseline=WIN11), case("b", 0, baseline=WIN10), case("c", 0)'
    outcome = suite(
        f"""
        @pytest.mark.parametrize("n", [{rows}])
        def test_row(row, n):
            row.job("look")
            {PASSES}
        """,
        "--lab-session=Nightly",
    )
    assert list(outcome.statuses) == ["a", "c", "b"]
    assert fake_lab.sessions == [
        ("open", "nightly-win11-clean"),
        ("close", "nightly-win11-clean"),
        ("open", "nightly-win10-clean"),
        ("close", "nightly-win10-clean"),
    ]
    assert fake_lab.closed


def test_a_step_without_evidence_ends_the_row(suite, fake_lab):
    outcome = suite(f"""
        def test_row(row):
            row.job("timeout")
            row.job("never")
            {PASSES}
    """)
    assert len(fake_lab.leases) == 1
    [check] = outcome.record("row")["checks"]
    assert (check["code"], check["status"], check["about"]) == ("timeout.lab.status", "FAIL", "lab")


def test_ctrl_c_closes_the_session_and_keeps_finished_rows(suite, fake_lab):
    outcome = suite(f"""
        @pytest.mark.parametrize("job", [case(n, n) for n in ("done", "interrupt", "waiting")])
        def test_row(row, job):
            row.job(job)
            {PASSES}
    """)
    assert outcome.exit_code == 2
    assert outcome.statuses == {"done": "PASS", "interrupt": "ERROR", "waiting": "ERROR"}
    assert not outcome.record("interrupt")["finished"]
    assert [action for action, _ in fake_lab.sessions] == ["open", "close"]


def test_the_terminal_names_lab_package_row_and_step(suite):
    output = suite(f"""
        def test_docs(row, package):
            row.job("install", package.install())
            {PASSES}
    """).output
    assert "lab: a fake lab" in output
    assert "package: Lab Sample: LabSample-1.1.0-Setup.exe (NSIS, SHA-256 " in output
    assert "docs  install > PASS" in output
