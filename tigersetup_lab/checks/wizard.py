"""Did a wizard show its pages, in plain view, and come to its end?"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ..evidence.base import Observed, collected
from ..evidence.wizard import Control, Ending, Page, Started, Walk
from .core import Status, Verdict, fault, holds, judge, judge_each, listed, shortened, unproved

FINISHED = ("exited", "left running")
_NO = "7"
_CIRCLE = 8
_STOPS = {
    "last page": "it on its last page",
    "no window": "no window",
    "other title": "a window with another title",
    "obstructed": "something on top of it",
    "unchanging": "a page that did not change",
    "prompt": "an elevation prompt",
    "page limit": "more pages than the limit",
    "timeout": "it still at work when the time was up",
}


def shown(page: Page) -> str:
    """``page 2, "App Setup": Licence, I Agree (picture: wizard-page-2.png)``"""
    labels = (shortened(" ".join(c.label.split()), 60) for c in page.controls if c.label.strip())
    return f'page {page.number}, "{page.title}": {listed(labels, 8)} (picture: {page.picture})'


def how_it_stopped(walk: Walk) -> str:
    reason = _STOPS.get(walk.end, "that it ended")
    if not walk.pages:
        return f"{reason}, and no page"
    page, *messages = _last_seen(walk)
    return f"{reason} at {shown(page)}" + "".join(f", after {shown(m)}" for m in messages[-1:])


def _last_seen(walk: Walk) -> list[Page]:
    """Return the page that it stopped on, and the messages that came up over that."""
    number = walk.stood_on.number if walk.stood_on else walk.pages[-1].number
    return [page for page in walk.pages if page.number >= number] or walk.pages[-1:]


def beyond_the_lab(walk: Walk) -> bool:
    """Whether a person might have got further. What a message says plays no part in this."""
    if walk.end == "page limit":
        # It goes round in a circle if its messages repeat.
        recent = walk.pages[-_CIRCLE:]
        distinct = {tuple(control.label for control in page.controls) for page in recent}
        return len(distinct) > _CIRCLE // 2 or any(map(_leaves_a_choice, recent))
    if walk.end not in ("unchanging", "timeout") or not walk.pages:
        return True
    page, *_ = last = _last_seen(walk)
    if walk.end == "timeout" or page.shows_progress:
        return False
    leads_on = walk.stood_on.leads_on if walk.stood_on else None
    # A licence may have to be scrolled to its end.
    unread = not leads_on and any(control.kind == "document" for control in page.controls)
    return leads_on is None or unread or any(map(_leaves_a_choice, last))


def _leaves_a_choice(page: Page) -> bool:
    def is_open(control: Control) -> bool:
        if control.kind == "input":
            # A wizard must accept the folder that it proposes itself.
            return not re.match(r"[A-Za-z]:\\", control.label)
        # The lab's own choice, such as accepting a licence, settles a page's radio buttons.
        if control.kind == "radio":
            return not control.checked and not page.chosen
        if control.kind == "check":
            return not control.checked and all(c.label != control.label for c in page.chosen)
        return control.kind == "button" and control.id == _NO

    return any(control.enabled and is_open(control) for control in page.controls)


@judge
def completed(walk: Observed[Walk], least: int = 1) -> Verdict:
    """Every page was answered, and then the wizard closed."""
    walk = collected(walk)
    return holds(
        walk.end in FINISHED and len(walk.pages) >= least,
        f"the wizard to be answered to its end, through {least} or more pages",
        how_it_stopped(walk),
        subject="wizard",
    )


@judge
def reached(walk: Observed[Walk], control: str) -> Verdict:
    """The walk paused on a last page that shows this control."""
    walk = collected(walk)
    return holds(
        walk.end == "last page" and walk.pages and walk.pages[-1].control(control),
        "the wizard to reach its completion page",
        how_it_stopped(walk),
        subject="wizard",
    )


@judge
def closed(
    ending: Observed[Ending], codes: Collection[int] = (0,), otherwise: Status = "FAIL"
) -> Verdict:
    stayed = f"{listed(ending.stayed)} still running"
    return holds(
        not ending.stayed and ending.exit_code in codes,
        f"the wizard to exit with {' or '.join(map(str, codes))} and leave none of its processes",
        stayed if ending.stayed else f"exit code {ending.exit_code}",
        subject="wizard",
        otherwise=otherwise,
    )


@judge_each("Nothing lay over any page.")
def unobstructed(walk: Observed[Walk]) -> Iterator[Verdict]:
    if not walk.pages:
        yield fault("pictures of the wizard", "no page", subject="wizard")
    for page in walk.pages:
        if page.obscured_by:
            yield fault(
                f"{page.picture} to show the wizard alone",
                f"{listed(page.obscured_by)} over it",
                subject=f"page {page.number}",
                remedy="An obscured picture is no evidence: close that window, and run again.",
            )


@judge
def titled(walk: Observed[Walk], pattern: str) -> Verdict:
    titles = dict.fromkeys(page.title for page in walk.pages)
    return holds(
        titles and all(re.search(pattern, title) for title in titles),
        f"each page's title to match {pattern}",
        listed(titles),
        subject="title",
    )


@judge
def responsive_at_work(walk: Observed[Walk]) -> Verdict:
    hung = [page for page in walk.pages if page.hangs]
    if not hung and not any(page.shows_progress and page.probes for page in walk.pages):
        # A brief progress page passes between two looks. The page before it starts the work.
        before_work = walk.pages[-2:-1]
        if not before_work or before_work[0].answers_after is None:
            return unproved("No progress page was seen, so nothing shows that it answers at work.")
        hung = [page for page in before_work if not page.answers_after]
    return holds(
        not hung,
        "the wizard to keep answering while it works",
        f"it frozen on {listed(map(shown, hung), 1)}",
        subject="wizard",
        remedy="Do the work on another thread than the window's.",
    )


@judge
def announced(walk: Observed[Walk], name: str) -> Verdict:
    """A status can pass between two looks, so its absence is no fault."""
    said = [text for page in walk.pages for text in page.statuses]
    return holds(
        any(name.lower() in text.lower() for text in said),
        f"the progress page to name {name}",
        f"only {listed(said)}",
        subject=name,
        otherwise="WARN",
    )


@judge
def clear_desktop(start: Observed[Started]) -> Verdict:
    if (found := start.session.obstructions) is None:
        verdict = unproved("The lab did not record what was open on the desktop.")
    else:
        verdict = holds(not found, "a clear desktop before the wizard", listed(found))
    return replace(verdict, about="lab")


@judge
def in_theme(measured: str | None, theme: str) -> Verdict:
    verdict = holds(
        (measured or "").lower() == theme,
        f"the {theme} theme",
        measured or "that the lab did not measure it",
        otherwise="FAIL" if measured else "WARN",
    )
    return replace(verdict, about="lab")


@judge
def pictures_kept(walk: Observed[Walk], files: Sequence[str]) -> Verdict:
    """`files` are the artifacts of the walk's own job."""
    kept = {file.rpartition("/")[2] for file in files}
    lost = [page.picture for page in walk.pages if page.picture not in kept]
    verdict = holds(
        walk.pages and not lost,
        f"a picture of each of the {len(walk.pages)} pages with the results",
        f"{listed(lost)} missing" if lost else "no page",
    )
    return replace(verdict, about="lab")
