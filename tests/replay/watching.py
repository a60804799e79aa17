"""Learns, while a row runs, which answers each of its checks reads."""

import sys
from collections import defaultdict
from contextlib import contextmanager

import pytest

from tigersetup_lab.checks import core
from tigersetup_lab.labs.jobs import Observations

_NEAREST = 6


def _callers():
    """Return the two frames above the patched method's."""
    return sys._getframe(3), sys._getframe(4)


class Watch:
    """Calls `on_check(check, judgement, nearest)` as each check is made.

    `nearest` are the answers that were last looked up, latest first. `judgement` is None unless a
    judge made the check.
    """

    def __init__(self, on_check):
        self.readers = defaultdict(set)
        """By answer, the places in the code that looked it up."""
        self._on_check, self._sources = on_check, {}
        self._instead, self._touched = None, {}

    @contextmanager
    def active(self):
        self._look_up, self._coded = Observations.__getitem__, core.Verdict.coded
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Observations, "__getitem__", lambda *given: self._looking(*given))
            patch.setattr(core.Verdict, "coded", lambda *given: self._coding(*given))
            yield

    def _looking(self, seen, probe):
        observation = self._look_up(seen, probe)
        if not (answer := seen._answers.get(id(probe), {}).get("recorded")):
            return observation
        if self._instead is not None:
            self._touched[answer] = None
            return self._instead.get(answer, observation)
        self.readers[answer].add(tuple((f.f_code.co_filename, f.f_lineno) for f in _callers()))
        self._sources.pop(answer, None)
        self._sources[answer] = (probe, observation)
        return observation

    def _coding(self, verdict, code):
        check = self._coded(verdict, code)
        if self._instead is None:
            calls = (f.f_locals for f in _callers() if f.f_globals is vars(core))
            call = next((names for names in calls if "function" in names), None)
            nearest = [*self._sources][: -_NEAREST - 1 : -1]
            self._on_check(check, call and Judgement(self, dict(call)), nearest)
        return check

    def judge_again(self, call, replaced):
        """Return the judge's checks on other values, and the answers that it was given or took."""
        self._instead, self._touched = {}, {}
        try:
            for answer, value in replaced.items():
                probe = self._sources[answer][0]
                self._instead[answer] = self._look_up(
                    Observations([probe], [{"value": value}]), probe
                )
            origins = {id(observation): a for a, (_, observation) in self._sources.items()}

            def handed(argument):
                if type(argument) is list:
                    return [*map(handed, argument)]
                if answer := origins.get(id(argument)):
                    self._touched[answer] = None
                return self._instead.get(answer, argument)

            decorate = core.judge_each(call["held"]) if "held" in call else core.judge
            keywords = {name: handed(value) for name, value in call["keywords"].items()}
            made = decorate(call["function"])(
                call["code"], *map(handed, call["arguments"]), **keywords
            )
            return made if isinstance(made, list) else [made], [*self._touched]
        finally:
            self._instead = None


class Judgement:
    """One call of a judge. Repeating it costs a thousandth of repeating its row."""

    def __init__(self, watch, call):
        self._watch, self._call = watch, call
        self.judge = call["function"].__code__

    def answers(self):
        return self._watch.judge_again(self._call, {})[1]

    def given(self, answer, value):
        return self._watch.judge_again(self._call, {answer: value})[0]
