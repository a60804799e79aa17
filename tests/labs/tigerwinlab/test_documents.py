"""The lab's documents: the recorded ones, and the other forms that PowerShell could give them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import recorded

from tigersetup_lab import WIN11, Conditions
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.documents import JobResult, LabState, Session, SessionClose
from tigersetup_lab.labs.tigerwinlab.entry_points import JOB_SCRIPT, outcome, read_document
from tigersetup_lab.labs.tigerwinlab.powershell import Ended
from tigersetup_lab.running.lab_checks import adopted, as_requested


def _recorded(kind, pattern):
    return [read_document(kind, file) for file in recorded(pattern)]


def test_a_recorded_job_is_read_with_its_health_and_environment():
    for file in recorded("*install.json"):
        run = outcome(JOB_SCRIPT, Ended(0, "", ""), file)

        assert run.status == "OK"
        health = [adopted(check) for check in run.document.health]
        assert {check.status for check in health} == {"PASS"}
        assert "guest.pendingReboot" in [check.code for check in health]
        asked = Conditions(offline=True, language="en-US", scale_percent=150, theme="light")
        compared = as_requested(run.document.environment, Lease("s", WIN11, Policy.ISOLATED, asked))
        assert {check.code: check.status for check in compared} == {
            "env.baseline": "PASS",
            "env.offline": "FAIL",
            "env.language": "PASS",
            "env.scale": "FAIL",
            "env.theme": "PASS",
        }


def test_the_recorded_session_documents_are_read():
    assert {session.state for session in _recorded(Session, "*-session-open.json")} == {"Open"}
    for closed in _recorded(SessionClose, "*-session-close.json"):
        assert [machine.state for machine in closed.resources] == ["Normalizing"]
        assert not closed.owed
    for state in _recorded(LabState, "*-vm-state.json"):
        machine = next(vm for vm in state.resources if vm.baseline == WIN11)
        assert (machine.state, machine.power_state, machine.preserved) == ("Available", "Off", None)
        assert machine.last_normalized_at
        assert state.open_sessions == {}


SCENARIO = {
    "jobId": "ts-m1-20260920-192550-c4febc",
    "status": "OK",
    "completedAt": "2026-09-20T19:26:22.8188425+01:00",
    "artifacts": [],
    "result": {"phases": [{"name": "install", "checks": [{"name": "ran", "status": "FAIL"}]}]},
    "environment": {
        "interactive": {"scalePercent": "", "theme": {"apps": "dark"}},
        "dependencies": [{"id": "webview2", "present": True, "version": None}],
    },
    "health": [{"code": "env.os", "status": "PASS", "message": None}],
}


def _as_powershell_might(value, draw):
    if isinstance(value, dict):
        spell = st.sampled_from([str, str.lower, str.upper, lambda key: key[0].upper() + key[1:]])
        written = {draw(spell)(key): _as_powershell_might(v, draw) for key, v in value.items()}
        return written | draw(st.sampled_from([{}, {"Novelty": [1, {"x": None}]}]))
    if isinstance(value, list):
        items = [_as_powershell_might(item, draw) for item in value]
        forms = [items, {"value": items, "Count": len(items)}]
        return draw(st.sampled_from([*forms, *(items or [None, [None]])]))
    return value


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.data(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_spelling_of_a_document_reads_the_same(tmp_path_factory, data, encoding):
    file = tmp_path_factory.getbasetemp() / "spelling.json"
    file.write_text(json.dumps(_as_powershell_might(SCENARIO, data.draw)), encoding=encoding)

    document = read_document(JobResult, file)

    (phase,), (runtime,) = document.result.phases, document.environment.dependencies
    assert [(check.name, check.status) for check in phase.checks] == [("ran", "FAIL")]
    assert (runtime.id, runtime.present) == ("webview2", True)
    assert document.environment.interactive.theme.apps == "dark"
    assert [check.code for check in document.health] == ["env.os"]
    assert (document.job_id, document.artifacts) == (SCENARIO["jobId"], [])


@pytest.mark.parametrize("text", ["", "null", "[]", '"OK"', '{"health": 3}', "[" * 100_000])
def test_what_is_no_document_is_unreadable(tmp_path, text):
    (tmp_path / "result.json").write_text(text)

    assert outcome("job", Ended(0, "", ""), tmp_path / "result.json").status == "UNREADABLE_RESULT"


def test_a_machines_holder_is_an_open_session_even_if_the_list_is_strange():
    machine = {"state": "Preserved", "preserved": {"SessionId": "holder"}, "lease": None}
    sessions = [{"id": "unknown form"}, {"sessionId": "over", "state": "Ended"}, "bare"]

    state = LabState.model_validate({"sessions": sessions, "resources": machine})

    assert list(state.open_sessions) == ["holder", "bare"]
