"""Learns, while a row runs, which answers each of its checks reads."""

from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace

import pytest

from tigersetup_lab.checks.core import observing
from tigersetup_lab.evidence.installation import Installation
from tigersetup_lab.labs.jobs import Observations

_NEAREST = 6
_look_up = Observations.__getitem__


class Watch:
    """Calls `on_check(check, retrial, nearest)` as each check is made.

    `nearest` are the answers that were last looked up, latest first. `retrial` is None unless a
    judge made the check.
    """

    def __init__(self, on_check):
        self._on_check, self._sources = on_check, {}
        self._readers, self._unjudged = defaultdict(set), {}
        self._instead, self._touched = None, {}

    @contextmanager
    def active(self):
        with pytest.MonkeyPatch.context() as patch, observing(self._made):
            patch.setattr(Observations, "__getitem__", lambda *given: self._looking(*given))
            yield

    def readers(self, row):
        """By answer, the rules that came next after it was looked up; `row` if none did."""
        for answer in self._unjudged:
            self._readers[answer].add(row)
        return self._readers

    def _looking(self, seen, probe):
        observation = _look_up(seen, probe)
        if not (answer := seen._answers.get(id(probe), {}).get("recorded")):
            return observation
        if self._instead is not None:
            self._touched[answer] = None
            return self._instead.get(answer, observation)
        self._unjudged[answer] = None
        self._sources.pop(answer, None)
        self._sources[answer] = (probe, observation, seen._quirks)
        return observation

    def _made(self, check, judgement):
        for answer in self._unjudged:
            self._readers[answer].add(check.rule)
        self._unjudged = {}
        nearest = [*self._sources][: -_NEAREST - 1 : -1]
        self._on_check(check, judgement and Retrial(self, judgement), nearest)

    def judge_again(self, judgement, replaced, only_direct=False):
        """Return the judge's checks on other values, and the answers that it was given or took."""
        self._instead, self._touched = {}, {}
        try:
            for answer, value in replaced.items():
                probe, _, quirks = self._sources[answer]
                seen = Observations([probe], [{"value": value}], quirks)
                self._instead[answer] = _look_up(seen, probe)
            origins = {id(source[1]): answer for answer, source in self._sources.items()}

            def handed(argument):
                if type(argument) is list:
                    return [*map(handed, argument)]
                if type(argument) is Installation and not only_direct:
                    return replace(argument, after=handed(argument.after))
                if answer := origins.get(id(argument)):
                    self._touched[answer] = None
                return self._instead.get(answer, argument)

            arguments = map(handed, judgement.arguments)
            keywords = {name: handed(value) for name, value in judgement.keywords.items()}
            with observing(None):
                made = judgement.judge(judgement.code, *arguments, **keywords)
            return made if isinstance(made, list) else [made], [*self._touched]
        finally:
            self._instead = None


class Retrial:
    """Repeats one call of a judge, which costs a thousandth of repeating its row."""

    def __init__(self, watch, judgement):
        self._watch, self._judgement = watch, judgement
        self.judge = judgement.judge.__wrapped__.__code__

    def answers(self, *, only_direct=False):
        """`only_direct` leaves out an `Installation`'s snapshot, which cannot be missing."""
        return self._watch.judge_again(self._judgement, {}, only_direct)[1]

    def given(self, answer, value):
        return self._watch.judge_again(self._judgement, {answer: value})[0]
