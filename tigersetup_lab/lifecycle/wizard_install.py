"""Install through a wizard that the lab knows nothing about, and compare with a silent install.

What the lab cannot answer, or answered by choice, is never the installer's fault. A page that
leaves nothing to answer, and still cannot be left, is.
"""

from itertools import takewhile

from ..checks import conduct, wizard
from ..checks.core import listed, unproved, worst
from ..checks.disturbance import left_by_cancel
from ..checks.excuses import fatal
from ..evidence.base import collected
from ..evidence.installation import Installation
from ..evidence.paths import inside
from ..evidence.programs import ListLaunches
from ..evidence.registry import Scope
from ..evidence.snapshot import Change, TakeSnapshot
from ..evidence.wizard import AnswerPages, Ending, EndWizard, StartWizard, Walk
from ..installers.wizards import start_wizard
from . import blame
from .product import always_elevates, ordinary_programs
from .steps import Lifecycle

# Yes and Retry: where a person is asked, a silent run has its own answer.
_QUESTION_BUTTONS = ("#6", "#4")
_REMEDY = "Give a silent install the wizard's defaults: it shows no page, and runs no page's code."


class WizardInstall:
    """One run of the wizard on a clean machine, with its ending judged."""

    def __init__(self, lifecycle: Lifecycle, step: str, scope: Scope | None = None) -> None:
        self._lifecycle, self._step = lifecycle, step
        row, package = lifecycle.row, lifecycle.package
        self._scope = scope
        start = self._start(step)
        seconds = package.matrix.installer.timeout_minutes * 60
        pages = AnswerPages(pause_at_last=True, timeout_seconds=seconds)
        finish = AnswerPages(decline_offers=True, timeout_seconds=seconds)
        # Inno Setup may wait for the program that it launched.
        end = EndWizard(timeout_seconds=2)
        before, paused, after = TakeSnapshot(), TakeSnapshot(), TakeSnapshot()
        row.start_over()
        lifecycle.prepare()
        seen = row.job(step, before, start, pages, paused, finish, end, after)

        first, rest = collected(seen[pages]), collected(seen[finish])
        clean, on_last_page, closed = (
            lifecycle.observer.settled(collected(seen[at])) for at in (before, paused, after)
        )
        self.installation = Installation(clean, closed)
        self._on_last_page = Installation(clean, on_last_page)
        self._ran_unasked = first.end == "left running"
        numbered = {page.number: page for page in (*first.pages, *rest.pages)}
        self._walk = Walk(
            end=rest.end, pages=[*numbered.values()], stood_on=rest.stood_on or first.stood_on
        )
        row.show_changes(step, self.installation.changes)

        ending = collected(seen[end])
        lacked = [*seen[start].lacked, *first.lacked, *rest.lacked, *ending.lacked]
        self._judge_ending(ending, lacked)
        declined = (box for page in rest.pages for box in page.chosen if box.kind == "check")
        if always_elevates(package.installer) and (ending.launched or any(declined)):
            self._accept_offers(f"{step}-start")

    def _accept_offers(self, step: str) -> None:
        """Start over, let the last page start the program, and see with whose rights it does."""
        lifecycle, row = self._lifecycle, self._lifecycle.row
        if not (programs := ordinary_programs(lifecycle, self.installation)):
            return
        seconds = lifecycle.package.matrix.installer.timeout_minutes * 60
        start, pages = self._start(step), AnswerPages(patience_seconds=10, timeout_seconds=seconds)
        launches, end = ListLaunches(), EndWizard(timeout_seconds=2)
        row.start_over()
        lifecycle.prepare()
        seen = row.job(step, start, pages, launches, end)
        lacked = [*seen[start].lacked, *seen[pages].lacked, *seen[end].lacked]
        launched = seen[launches].launched
        kept = conduct.rights_kept(
            "program.elevated", launched, lacked, programs, self.installation
        )
        row.add(kept, under=step)

    def _start(self, name: str) -> StartWizard:
        package = self._lifecycle.package
        switches = package.installer.technology.scopes.get(self._scope, ()) if self._scope else ()
        return start_wizard(package, *switches, name=name, elevated=True)

    def cancel(self, step: str = "cancel") -> None:
        """Start over, cancel on the last page before the work, and see that nothing is left."""
        lifecycle, row = self._lifecycle, self._lifecycle.row
        ahead = takewhile(lambda page: not (page.shows_progress or page.last), self._walk.pages)
        # A message box has no way back, and is no page of the wizard.
        numbers = [page.number for page in ahead if not any(map(page.control, _QUESTION_BUTTONS))]
        if not numbers:
            row.untested("cancelling, since the wizard starts its work at once")
            return
        seconds = lifecycle.package.matrix.installer.timeout_minutes * 60
        pages = AnswerPages(cancel_at=numbers[-1], patience_seconds=10, timeout_seconds=seconds)
        before, after, end = TakeSnapshot(), TakeSnapshot(), EndWizard(timeout_seconds=10)
        row.start_over()
        lifecycle.prepare()
        seen = row.job(step, before, self._start(step), pages, end, after)
        clean, cancelled = (
            lifecycle.observer.settled(collected(seen[at])) for at in (before, after)
        )
        left = Installation(clean, cancelled)
        row.show_changes(step, left.changes)
        if seen[pages].end not in wizard.FINISHED or seen[end].stayed:
            row.untested("cancelling, since the lab could not cancel this wizard")
        elif left.registration and set(self.installation.files) <= set(left.files):
            row.untested("cancelling, since the wizard had finished its work by then")
        else:
            row.add(left_by_cancel("cancel.left", lifecycle.residue(left)), under=step)

    def _judge_ending(self, ending: Ending, lacked: list[str]) -> None:
        row, walk = self._lifecycle.row, self._walk
        checks = [wizard.completed("pages", walk)] if walk.pages else []
        if walk.end in wizard.FINISHED and not ending.stayed:
            # Once it has shown its last page, the machine tells more than the exit code.
            finished = bool(walk.pages) and walk.pages[-1].last
            codes = self._lifecycle.successes
            checks.append(wizard.closed("exit", ending, codes, "WARN" if finished else "FAIL"))
        failed = worst(checks) == "FAIL"
        if failed and (causes := fatal(lacked)):
            blame.give_up(row, causes, checks)
        if walk.end in wizard.FINISHED and not walk.pages and not failed:
            row.skip("the installer shows no wizard")
        if walk.end not in wizard.FINISHED and wizard.beyond_the_lab(walk):
            reason = f"the lab cannot answer this wizard: it found {wizard.how_it_stopped(walk)}"
            row.skip(reason, lacking="lab")
        if not row.add(checks, under=self._step):
            row.end()

    def equals(self, silent: Installation) -> None:
        """This may start over, so it comes last in a row."""
        lifecycle, row = self._lifecycle, self._lifecycle.row
        differences = lifecycle.differences(silent, self.installation)
        # Finish may start the program, which writes what it likes; and it may complete the
        # install. So only what differs both before and after it is the wizard's doing.
        lasting = {(c.subject, c.how) for c in lifecycle.differences(silent, self._on_last_page)}
        # Only a wizard asks for its language, and remembers the answer.
        languages = [c for c in differences if c.what == "value" and "lang" in c.name.lower()]

        def counts(change: Change) -> bool:
            return (
                (change.subject, change.how) in lasting
                and not (self._ran_unasked and change.how != "removed")
                and not any(inside(language.subject, change.subject) for language in languages)
            )

        if self._ran_unasked:
            row.untested("that the wizard adds nothing, since it starts the program unasked")
        if (doubt := self._doubt(silent)) and (found := [*filter(counts, differences)]):
            subjects = listed(silent.folders.portable(change.subject) for change in found)
            message = f"The wizard's install differs from the silent one in {subjects}; {doubt}."
            row.add(unproved(message).coded("converge.choice"), under=self._step)
        else:
            checks = lifecycle.compared(self.installation, counts)
            advised = (
                c.model_copy(update={"remedy": None if c.status == "PASS" else _REMEDY})
                for c in checks
            )
            row.add(advised, under=self._step)

    def _doubt(self, silent: Installation) -> str | None:
        profiles = {each.after.folders.paths["USERPROFILE"] for each in (silent, self.installation)}
        if len(profiles) > 1:
            return "the two ran under different accounts"
        if self.installation.root and self.installation.scope != silent.scope:
            return f"it chose the {self.installation.scope} scope"
        setup = self._lifecycle.package.matrix.installer
        if setup.arguments or setup.switches.silent:
            return "that may follow from the switches that were given for the silent run"
        asking = (
            p for p in self._walk.pages if p.insisted or any(map(p.control, _QUESTION_BUTTONS))
        )
        question = next(asking, None)
        return f"that may follow from the answer to {wizard.shown(question)}" if question else None
