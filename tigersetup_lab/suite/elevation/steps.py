"""The ways through TigerSetup's wizard that differ in who is elevated, and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...capabilities import Capability, Support, Trait
from ...checks import wizard
from ...checks.core import Check
from ...checks.tigersetup import verifies
from ...evidence.base import Probe
from ...evidence.registry import Scope
from ...evidence.wizard import AnswerPages, EndWizard
from ...installers.tigersetup.package import TigerSetup
from ...installers.tigersetup.wizard import ALL_USERS, FINISHED, ME_ONLY
from ...installers.wizards import start_wizard
from ...labs.contract import Conditions
from ...lifecycle.steps import Lifecycle
from ...running.row import Row, Step
from ..common.runtimes import Premise, Runtimes
from . import elevation_checks as judged
from .probes import Elevate, LookAtNext

NEEDS = (Trait.TIGERSETUP, Trait.USER_SCOPE, Trait.MACHINE_SCOPE, Capability.UAC)


@dataclass(frozen=True)
class Route:
    name: Literal["user", "machine", "uac"]
    """What its check codes start with."""
    signed_in: Literal["standard", "administrator"] = "standard"

    @property
    def scope(self) -> Scope:
        return "user" if self.name == "user" else "machine"


FOR_ME = Route("user")
ALREADY_ELEVATED = Route("machine")
CREDENTIALS = Route("uac")
CONSENT = Route("uac", "administrator")


def need_tokens(row: Row, package: TigerSetup) -> None:
    """Only the stand-in takes part in a simulation. Any other installer would just be elevated."""
    simulated = row.sessions.lab.capabilities.get(Capability.UAC) is Support.SIMULATED
    if simulated and not package.installer.technology.is_stand_in:
        reason = f"the lab lacks {Capability.UAC}, and can simulate it only for the stand-in"
        row.skip(reason, lacking="lab")


class Completion:
    """One job that takes the wizard along a route to its completion page, and then finishes it."""

    def __init__(self, lifecycle: Lifecycle, package: TigerSetup, route: Route) -> None:
        need_tokens(lifecycle.row, package)
        self._lifecycle, self._route = lifecycle, route
        self.start = start_wizard(
            package, "--json", language="en-US", elevated=route is ALREADY_ELEVATED
        )
        self._plain = LookAtNext(name="me-only", choose=ME_ONLY)
        self._chosen = LookAtNext(name="all-users", choose=ALL_USERS)
        self._elevate = Elevate(approve=True)
        self.to_last_page = AnswerPages(pause_at_last=True)
        self.end = EndWizard(leave_running=True)
        run_as = "interactiveUser" if route is FOR_ME else "job"
        self.inspect = package.inspect(route.scope, run_as=run_as)
        self._verify = package.verify(route.scope, run_as=run_as)

    def job(
        self,
        name: str,
        finish: AnswerPages,
        before: Sequence[Probe] = (),
        after: Sequence[Probe] = (),
    ) -> Step:
        """Run and judge it. `before` and `after` go around the press of Finish."""
        route = self._route
        choice: dict[str, list[Probe]] = {
            "user": [self._plain],
            "machine": [self._plain, self._chosen],
            "uac": [self._plain, self._chosen, self._elevate],
        }
        seen = Runtimes(self._lifecycle, Premise.BOTH).job(
            name,
            *(self.start, *choice[route.name], self.to_last_page),
            *(*before, finish, self.end, *after),
            *(self.inspect, self._verify),
            conditions=Conditions(language="en-US", scale_percent=100, signed_in=route.signed_in),
        )
        stages = [
            [judged.shows("scope_page", seen[self.start], ME_ONLY, ALL_USERS)],
            *(self._hand_over(seen) if route.name == "uac" else self._direct(seen, finish)),
            [
                verifies("verify", seen[self._verify]),
                judged.installed_in("installed", seen[self.inspect], route.scope),
            ],
        ]
        add_in_stages(self._lifecycle.row, stages, f"{name}.{route.name}")
        return seen

    def _hand_over(self, seen: Step) -> list[list[Check]]:
        start, elevation = seen[self.start], seen[self._elevate]
        walk, end = seen[self.to_last_page], seen[self.end]
        return [
            [
                judged.token("parent_unelevated", start, elevated=False),
                judged.shield("shield", seen[self._plain], seen[self._chosen], wanted=True),
                judged.prompted("prompted", elevation),
            ],
            [
                judged.responsive_under_prompt("responsive", elevation),
                judged.answered("approved", elevation),
            ],
            [
                judged.one_elevated_child("child", elevation, start),
                judged.child_shown("child_window", elevation),
            ],
            [
                judged.stepped_aside("parent_aside", elevation),
                wizard.reached("finish", walk, FINISHED),
            ],
            [
                wizard.responsive_at_work("child_responsive", walk),
                wizard.closed("parent_exit", end),
                judged.handed_back("handback", end),
            ],
        ]

    def _direct(self, seen: Step, finish: AnswerPages) -> list[list[Check]]:
        walk, elevated = seen[self.to_last_page], self._route is ALREADY_ELEVATED
        looks = [(seen[self._plain], seen[self._chosen])] if elevated else []
        return [
            [
                judged.token("token", seen[self.start], elevated),
                *(judged.shield("noshield", *pair, wanted=False) for pair in looks),
                judged.no_prompt("noprompt", walk, seen[finish]),
                wizard.reached("finish", walk, FINISHED),
            ],
            [wizard.responsive_at_work("responsive", walk), wizard.closed("exit", seen[self.end])],
        ]


def add_in_stages(row: Row, stages: Sequence[Sequence[Check]], under: str) -> None:
    """Each stage rests on the last check of the one before, whose failure ends the row."""
    for *checks, premise in stages:
        row.add(checks, under=under)
        if not row.add(premise, under=under):
            row.end()
