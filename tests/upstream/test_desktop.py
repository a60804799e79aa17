"""The agent's side of the desktop, on scripted replies of the lab's functions."""

import json
from types import SimpleNamespace
from unittest.mock import MagicMock, call

import pytest


def bounds(x, y, width=80, height=20):
    return {"x": x, "y": y, "width": width, "height": height}


WIZARD = {"hwnd": 7, "className": "TigerSetupWizard", "bounds": bounds(0, 0, 500, 400)}
MESSAGE = {"hwnd": 8, "className": "TigerSetupQuestion", "bounds": bounds(150, 150, 200, 100)}


class Lab:
    """Answers each desktop command from `replies`: a value, or a function of the parameters."""

    def __init__(self):
        self.replies, self.asked = {"list-windows": [WIZARD]}, []

    def __call__(self, function, **given):
        command, parameters = given.get("Command", function), given.get("Parameters", {})
        self.asked.append((command, parameters))
        reply = self.replies.get(command)
        reply = reply(**parameters) if callable(reply) else reply
        return {"ok": True, "result": reply} if given.get("PassThruError") else reply

    def shows(self, elements):
        self.replies["ui-tree"] = {"root": {"children": [{"automationId": n} for n in elements]}}
        self.replies["ui-find"] = lambda selector: {
            "found": True,
            "element": {"controlType": "Pane", "bounds": bounds(0, 0), "legacy": {"state": 0}}
            | elements[selector["automationId"]],
        }


@pytest.fixture
def lab(context):
    context.relay = Lab()
    return context.relay


@pytest.fixture
def desktop(guest, context, lab):
    return guest("tigerwinlab.relayed_desktop").RelayedDesktop(context, "elevatedUser")


def kinds(desktop):
    return {control.id: control.kind for control in desktop.controls(desktop.windows()[0])}


def test_upstream_a_pane_of_tigersetups_wizard_is_known_by_its_id(guest, desktop, lab):
    expected = {
        "101": "button",
        "112": "radio",
        "121": "document",
        "133": "input",
        "160": "other",
        "161": "progress",
        "171": "check",
        "200": "other",
        "400": "radio",
        "201": "check",
    }
    lab.shows({identity: {} for identity in expected})

    assert kinds(desktop) == expected
    (window,) = desktop.windows()
    assert guest("wizard.page").Page(window, desktop.controls(window)).forward().id == "101"


def test_upstream_a_pane_of_another_wizard_is_known_by_its_role_class_or_tick(desktop, lab):
    lab.replies["list-windows"] = WIZARD | {"className": "#32770"}
    lab.replies["Get-DialogControl"] = {"controlType": "button", "bounds": bounds(5, 5)}
    lab.shows(
        {
            "1": {},
            "1034": {"legacy": {"state": 0, "role": 44}, "bounds": bounds(5, 5)},
            "1035": {"legacy": {"state": 0, "role": "radio button"}},
            "1040": {"className": "msctls_progress32"},
            "1203": {"legacy": {"state": 0x10}, "bounds": bounds(5, 5)},
            "1204": {"bounds": bounds(5, 5)},
        }
    )

    assert [*kinds(desktop).values()] == ["button", "check", "radio", "progress", "check", "button"]


def test_upstream_controls_of_other_pages_are_offscreen_or_without_bounds(desktop, lab):
    lab.shows({"101": {}, "161": {"bounds": None}, "171": {"offscreen": True}})

    assert kinds(desktop) == {"101": "button"}


def test_upstream_a_message_comes_first_in_whatever_order_the_lab_lists_it(desktop, lab):
    lab.replies |= {"list-windows": [WIZARD, MESSAGE], "hit-test": {"topLevelWindow": MESSAGE}}

    assert [window.handle for window in desktop.windows([4])] == [8, 7]


@pytest.mark.parametrize(
    ("owner", "actions"), [(WIZARD, ["activate", "click"]), (MESSAGE, ["click"])]
)
def test_upstream_a_listed_window_is_activated_before_a_click(desktop, lab, owner, actions):
    lab.replies["hit-test"] = {"topLevelWindow": owner}

    desktop.click(200, 200)

    assert [given["action"] for _, given in lab.asked if "action" in given] == actions


def test_upstream_a_program_starts_with_no_tracked_run(guest, desktop, lab, tmp_path):
    def start_process(**given):
        launch = guest("tigerwinlab.launcher").Launch(tmp_path / given["arguments"][-1])
        assert launch.read("order") == {"command_line": '"S.exe" /D="a b"', "directory": "C:\\"}
        launch.write("started", error="The requested operation requires elevation")

    lab.replies["start-process"] = start_process

    with pytest.raises(guest("tigerwinlab.relay").RelayError, match="requires elevation"):
        desktop.start("S.exe", '/D="a b"', 60, "C:\\")
    assert [command for command, _ in lab.asked] == ["start-process"]


def test_upstream_a_desktop_reply_that_lacks_a_field_is_kept_whole(guest, desktop, lab, context):
    lab.replies["ui-tree"] = reply = {"tree": {"children": []}, "provider": "uia"}

    with pytest.raises(guest("tigerwinlab.relay").RelayError) as raised:
        kinds(desktop)

    assert "ui-tree, the field root holds None. That breaks the assumption" in str(raised.value)
    assert json.loads(context.artifacts["reply-ui-tree.json"]) == reply


def test_upstream_a_reused_process_id_adopts_no_stranger(guest, monkeypatch):
    processes = guest("desktop.processes")
    # By id: its parent's id, and when it started. 30 is the orphan of an earlier 10.
    living = {10: (1, 500), 20: (10, 501), 30: (10, 100)}
    monkeypatch.setattr(processes, "started_at", lambda number: living[number][1])
    monkeypatch.setattr(processes, "image_path", str)
    monkeypatch.setattr(
        processes, "table", lambda: {n: processes.Process(p[0], "") for n, p in living.items()}
    )
    program = processes.Descendants(10, print)
    assert set(program.running()) == {10, 20}

    living |= {20: (1, 900), 40: (20, 901)}

    assert set(program.running()) == {10}


@pytest.fixture
def open_markdown(guest, context, monkeypatch, tmp_path):
    """Open a document on a desktop where it appears after that many clicks."""
    presence, protocol = guest("extra.presence"), guest("desktop.protocol")
    monkeypatch.setattr(presence, "_PICKER_SECONDS", 0)
    monkeypatch.setattr(presence, "_PICKER_PAUSE_SECONDS", 0)
    notepad = protocol.Window(1, "Help - Notepad", "Notepad", "Notepad", protocol.Box(0, 0, 9, 9))
    (picture := tmp_path / "picture.png").touch()

    def run(clicks, elements):
        desktop = MagicMock()
        desktop.windows = lambda: (
            [notepad] * (desktop.start.called and desktop.click.call_count >= clicks)
        )
        desktop.find = lambda window, label: next(
            (protocol.Box(*box) for name, box in elements.items() if name in label), None
        )
        desktop.capture.return_value = SimpleNamespace(file=picture)
        monkeypatch.setattr(presence.desktop, "of", lambda context: desktop)
        seen = presence.open_document(
            context, path="Help.lnk", title="Help", viewer="Notepad", timeout_seconds=0
        )
        return seen["title"], seen["asked_for_app"], desktop.click.call_args_list

    return run


def test_upstream_an_unlisted_picker_is_sought_on_the_whole_desktop(open_markdown):
    elements = {"Notepad": (10, 10, 0, 0), "Just once": (20, 20, 0, 0)}

    assert open_markdown(2, elements) == ("Help - Notepad", True, [call(10, 10), call(20, 20)])


def test_upstream_a_picker_with_no_elements_is_clicked_where_windows_11_puts_it(open_markdown):
    assert open_markdown(2, {}) == ("Help - Notepad", True, [call(831, 458), call(1062, 681)])


def test_upstream_no_picker_is_claimed_where_there_was_none(open_markdown):
    assert open_markdown(0, {}) == ("Help - Notepad", False, [])
    assert open_markdown(9, {})[:2] == (None, False)


def test_upstream_the_shell_is_known_by_its_process_and_no_window(guest, context, monkeypatch):
    launch, living = guest("wizard.launch"), [12]
    desktop = SimpleNamespace(stop=living.remove, windows=list)
    monkeypatch.setattr(launch.processes, "named", lambda name: [*living])
    monkeypatch.setattr(launch.desktops, "of", lambda context, run_as: desktop)

    assert launch.shell(context, end=True) == {"before": ["explorer.exe (12)"], "after": []}
