"""Answer a wizard's pages, recording each one before it is answered.

A page is answered once. A walk then waits for another page or for the end of the program, so a
busy wizard loses no click and a slow one gets none twice.
"""

import re
import time
from dataclasses import dataclass
from typing import Any

from ..desktop.protocol import Control
from .page import Page, matches
from .wizard import Wizard

_POLL_SECONDS = 0.02
# How long another program may stand in for the wizard, as a splash screen or a helper does.
_INTERLUDE_SECONDS = 3
_PATIENCE_FOR_WORK = 6
_LABEL_LENGTH, _STATUSES = 300, 40


@dataclass(frozen=True)
class Answers:
    """See the probe `AnswerPages`."""

    title: str
    advance: list[str]
    prefer: list[str]
    keys: dict[str, list[str]]
    pause_at_last: bool
    decline_offers: bool
    cancel_at: int | None
    must_stay_in_front: bool
    max_pages: int
    patience_seconds: float
    timeout_seconds: float


class Walk:
    def __init__(self, wizard: Wizard, answers: Answers) -> None:
        self._wizard, self._desktop, self._answers = wizard, wizard.desktop, answers
        self._since = time.monotonic()
        self._shown: object = None
        self._cancelled = False
        self.visited: list[dict[str, Any]] = []
        self.stood_on: dict[str, Any] | None = None

    def run(self) -> str:
        """Return why it ended."""
        deadline = time.monotonic() + self._answers.timeout_seconds
        while time.monotonic() < deadline:
            if self._desktop.prompt_is_up():
                return "prompt"
            page = self._wizard.look()
            status = page and page.shows_progress and [c.label for c in page.controls]
            if (shown := (page and page.identity, status)) != self._shown:
                self._shown, self._since = shown, time.monotonic()
            if end := self._visit(page) if page else self._without_window():
                return end
            # Looking costs the installer time, and a progress page is in no hurry.
            time.sleep(_POLL_SECONDS * (4 if page and page.shows_progress else 1))
        return "timeout"

    @property
    def _waited(self) -> float:
        return time.monotonic() - self._since

    def _without_window(self) -> str | None:
        own, started = self._wizard.processes()
        if not own and not started:
            return "exited"
        interlude = _INTERLUDE_SECONDS if own else 0
        if self._waited > interlude and self._desktop.windows(started):
            return "left running"
        if self._waited > self._answers.patience_seconds and not (own and self._wizard.pages):
            return "no window" if own else "left running"
        return None

    def _forward(self, page: Page) -> Control | None:
        if self._cancelled and (confirmation := page.confirmation()):
            return confirmation
        learnt = self._wizard.forward_ids.get(page.window.handle, [])
        return page.forward(self._answers.advance or learnt)

    def _visit(self, page: Page) -> str | None:
        responds = self._desktop.responds(page.window)
        forward = self._forward(page)
        ready = bool(forward and forward.enabled)
        record = self._wizard.pages.get(page.identity)
        if not record or (page.shows_progress and _is_stale(record, ready)):
            if not record and len(self._wizard.pages) >= self._answers.max_pages:
                return "page limit"
            if not (record := self._record(page)):
                return None
        if not any(record is earlier for earlier in self.visited):
            self.visited.append(record)
        _note(record, page, responds)
        self.stood_on = {"number": record["number"], "leads_on": ready if forward else None}
        at_work = page.shows_progress and not ready
        if record["obscured_by"] and (self._answers.must_stay_in_front or not at_work):
            return "obstructed"
        if not re.search(self._answers.title, page.window.title, re.IGNORECASE):
            return "other title"
        if forward and responds and not record["answered"] and (ready or not page.shows_progress):
            return self._answer(page, forward, record)
        if (at_work and not page.may_have_aborted) or not responds or self._wizard.processes()[1]:
            self._since = time.monotonic()
        end = self._lost_patience(ready or not forward or page.may_have_aborted)
        return None if end and ready and self._tick_the_rest(page, record) else end

    def _tick_the_rest(self, page: Page, record: dict[str, Any]) -> bool:
        """Some pages ask for consent only once Next is pressed. Return whether to press again."""
        boxes = [box for box in page.of_kind("check") if box.enabled and box.checked is False]
        if not boxes or self._answers.advance or record.get("last") or record.get("insisted"):
            return False
        for box in boxes:
            page = self._wizard.choose(page, box)
            record["chosen"].append(_described(page.again(box) or box))
        record |= {"insisted": True, "answered": False}
        return True

    def _lost_patience(self, at_rest: bool) -> str | None:
        """A page whose Next is disabled may be at work, with no progress bar to show it."""
        seconds = self._answers.patience_seconds * (1 if at_rest else _PATIENCE_FOR_WORK)
        return "unchanging" if self._waited > seconds else None

    def _record(self, page: Page) -> dict[str, Any] | None:
        """Return None if the page went by while it was being photographed."""
        pages, artifacts = self._wizard.pages, self._wizard.context.artifacts
        record = pages.get(page.identity) or {
            "number": len(pages) + 1,
            "probes": 0,
            "hangs": 0,
            "statuses": [],
        }
        picture = f"{self._wizard.name}-page-{record['number']}.png"
        earlier = artifacts.get(picture)
        may_raise = not (pages and self._answers.must_stay_in_front)
        try:
            obscured_by = self._wizard.obstructions(page.window, may_raise)
            self._wizard.photograph(page, picture)
        except Exception:
            if self._is_shown(page):
                raise
        if not self._is_shown(page):
            artifacts.pop(picture, None)
            artifacts.update({picture: earlier} if earlier else {})
            return None
        record |= {
            "title": page.window.title,
            "class_name": page.window.class_name,
            "size": page.window.box[2:],
            "controls": [*map(_described, page.controls)],
            "picture": picture,
            "obscured_by": obscured_by,
            "answered": False,
            "chosen": [],
        }
        pages[page.identity] = record
        return record

    def _is_shown(self, page: Page) -> bool:
        now = self._wizard.look()
        return bool(now and (now.identity, now.window.box) == (page.identity, page.window.box))

    def _answer(self, page: Page, forward: Control, record: dict[str, Any]) -> str | None:
        wizard, answers = self._wizard, self._answers
        if record["number"] == answers.cancel_at:
            # Closing its window presses Cancel, in every technology and language.
            self._desktop.close(page.window)
            self._cancelled = record["answered"] = True
            self._since = time.monotonic()
            return None
        of_this_wizard = [
            key for key in wizard.pages if page.is_msi_dialog or key[0] == page.window.handle
        ]
        record["last"] = forward.enabled and page.closes(forward, len(of_this_wizard) > 1)
        if record["last"] and answers.pause_at_last:
            return "last page"
        if not record["chosen"]:
            page = self._choose(page, forward, record)
        now = self._forward(page)
        if not (now and now.enabled):
            return self._lost_patience(bool(page.of_kind("input", "check", "radio")))
        if answers.keys:
            wizard.press(page, "Return")
        else:
            wizard.click(now)
        record["answered"] = True
        # The work that this starts may be over before the next look.
        record["answers_after"] = record["last"] or self._desktop.responds(page.window)
        if not page.is_msi_dialog:
            wizard.forward_ids[page.window.handle] = [f"#{now.id}"]
        self._since = time.monotonic()
        return None

    def _choose(self, page: Page, forward: Control, record: dict[str, Any]) -> Page:
        def choose(control: Control, chord: list[str] | None = None) -> Page:
            after = self._wizard.choose(page, control, chord)
            record["chosen"].append(_described(after.again(control) or control))
            return after

        answers = self._answers
        for pattern in (*answers.prefer, *answers.keys):
            choices = (c for c in page.controls if c.enabled and c.kind in ("check", "radio"))
            if control := next((c for c in choices if matches(c, pattern)), None):
                page = choose(control, answers.keys.get(pattern))
        if record["last"] and answers.decline_offers:
            for control in self._wizard.with_listed_boxes(page).offers():
                page = choose(control)
        waits = not (forward.enabled or answers.advance or record["chosen"])
        return choose(consent) if waits and (consent := page.consent()) else page


def _note(record: dict[str, Any], page: Page, responds: bool) -> None:
    record["probes"] += 1
    record["hangs"] += not responds
    if page.shows_progress:
        said = (c.label[:_LABEL_LENGTH] for c in page.of_kind("other") if c.label)
        record["statuses"] = list(dict.fromkeys([*record["statuses"], *said]))[:_STATUSES]


def _is_stale(record: dict[str, Any], ready: bool) -> bool:
    """A progress page may be brief, so its first picture is hasty; and it changes when done."""
    return not record["answered"] and (ready or record["probes"] in (2, 10))


def _described(control: Control) -> dict[str, Any]:
    return {
        "id": control.id,
        "kind": control.kind,
        "label": control.label[:_LABEL_LENGTH],
        "enabled": control.enabled,
        "checked": control.checked,
    }
