"""Wine's desktop, with the signed-in user and the UAC prompt of `simulation`."""

from typing import Any

from ..desktop.native import NativeDesktop
from . import simulation


class SimulatedDesktop(NativeDesktop):
    def session(self) -> dict[str, Any]:
        return super().session() | {"user": simulation.signed_in()["account"]}

    def _environment(self) -> dict[str, str]:
        environment = super()._environment()
        if self._run_as == "interactiveUser":
            environment["TIGERSETUP_LAB_TOKEN"] = simulation.signed_in()["token"]
        return environment

    def is_elevated(self, process_id: int) -> bool | None:
        return simulation.is_elevated(process_id)

    def prompt_is_up(self) -> bool:
        return bool(simulation.prompts())

    def answer_prompt(self, since: object, approve: bool) -> dict[str, Any]:
        return simulation.answer_prompt(approve)
