"""What a test scripts in a machine's place."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Asked:
    """One probe of a job. ``asked["path"]`` is a parameter, with its placeholders unexpanded."""

    step: str
    kind: str
    parameters: dict

    def __getitem__(self, name):
        return self.parameters[name]


def command(exit_code=0, stdout="", **fields):
    """Return the answer to a `Run`. A `stdout` that is not text is printed as JSON."""

    def answer(asked):
        words = [asked["executable"], *asked["arguments"], asked["verbatim"]]
        return {
            "name": asked["name"],
            "command_line": " ".join(filter(None, words)),
            "session": asked["run_as"],
            "end": "exited",
            "exit_code": exit_code,
            "stdout": stdout if isinstance(stdout, str) else json.dumps(stdout),
        } | fields

    return answer


@dataclass
class Replies:
    rules: list = field(default_factory=list)
    scenarios: dict = field(default_factory=dict)

    def answers(self, step, actions, observed):
        """Yield each probe's scripted answer, else the machine's, else an error."""
        for number, action in enumerate(actions):
            about = {"label": action["label"], "kind": action["kind"]}
            value = self._value(Asked(step, action["kind"], action["parameters"]))
            if isinstance(value, Exception):
                yield about | {"error": str(value)}
            elif value is not None:
                yield about | {"value": value}
            else:
                yield observed[number] if observed else about | {"error": "nothing is scripted"}

    def _value(self, asked):
        for kind, step, parameters, reply in reversed(self.rules):
            if (
                kind == asked.kind
                and step in (None, asked.step)
                and parameters.items() <= asked.parameters.items()
            ):
                value = reply
                while callable(value):
                    value = value(asked)
                if value is not None:
                    return value
        return None

    def phases(self, call):
        checks = self.scenarios[call.script]
        return [{"name": "scripted", "checks": checks(call) if callable(checks) else checks}]
