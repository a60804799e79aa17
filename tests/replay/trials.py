"""A pytest plugin that, in place of running the collected rows, puts their checks on trial.

pytest rows/lifecycle -p replay.trials --replay results/RUN --replay-findings findings.json
"""

import dataclasses
import json
from collections import Counter
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from tigersetup_lab import built_in_labs
from tigersetup_lab.checks.catalogue import catalogue
from tigersetup_lab.plugin import runner
from tigersetup_lab.results.folder import RunFolder
from tigersetup_lab.suite import leases

from .aimed import MEANT_FOR
from .exceptions import ON_THE_HOST, ONLY_WARNS
from .lab import ReplayLab
from .spoiling import meant_for, spoilers
from .watching import Watch

_NOT_COLLECTED = "The evidence was not collected"
_ROWS_PER_RULE, _TRIALS_PER_ROW = 3, 40


def pytest_addoption(parser):
    parser.addoption("--replay", type=Path, help="the run whose evidence is served")
    parser.addoption("--replay-findings", type=Path, help="where to write what the trials found")
    parser.addoption("--replay-all", action="store_true", help="remove even answers read alike")


def pytest_configure(config):
    config.pluginmanager.register(Trials(config))


@dataclass
class Baseline:
    """A row on its evidence as it was saved."""

    item: pytest.Item
    row: str
    cost: int
    references: dict
    record: object = None
    readers: dict = None
    nearest: dict = field(default_factory=dict)
    """By rule, the answers that were looked up last before its last check."""
    by_message: dict = field(default_factory=dict)
    """The same by the check's message, which stays when its maker gives it another rule."""


class Trials:
    def __init__(self, config):
        self._config, self._patch = config, pytest.MonkeyPatch()
        config.add_cleanup(self._patch.undo)
        self._record = self._lab = None
        self._problems, self._count = {}, Counter()
        self._failed, self._judged, self._worked = set(), set(), Counter()
        self._aims = {}
        """By rule: a row, an answer, and a value that made the judge fail when called alone."""
        self._patch.setattr(RunFolder, "write_json", lambda _, name, *a, **k: name)
        stored = cache(RunFolder(config.getoption("replay")).stored)
        self._patch.setattr(RunFolder, "stored", lambda _, file: stored(file))
        self._patch.setattr(RunFolder, "write_record", lambda _, r: setattr(self, "_record", r))

    def pytest_tigersetup_labs(self):
        """Stand in for each built-in lab, under its name."""
        for kind in built_in_labs.pytest_tigersetup_labs():
            yield dataclasses.replace(kind, open=partial(self._open_replay, kind))

    def _open_replay(self, kind, settings, announce):
        real = kind.open(settings, announce)
        real.close()
        self._lab = ReplayLab(self._config.getoption("replay"), real)
        self._patch.setattr(leases, "time", self._lab.clock)
        return self._lab

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session):
        self._runner = runner.Runner.of(self._config)
        baselines = sorted(map(self._as_saved, session.items), key=lambda each: each.cost)
        baselines = [baseline for baseline in baselines if baseline.record.status != "SKIP"]
        self._remove_answers(baselines)
        rules = {check.rule for baseline in baselines for check in baseline.record.checks}
        wanted = rules - ON_THE_HOST - self._lab.foreign_rules
        self._spoil_together(baselines, wanted)
        for rule in sorted(wanted):
            self._search(rule, baselines)
            if rule not in self._failed:
                self._problem(f"No spoiled evidence makes {rule} fail.")
        findings = {"problems": [*self._problems], "rules": sorted(rules), "trials": self._count}
        self._config.getoption("replay_findings").write_text(json.dumps(findings))
        return True

    def _problem(self, message):
        self._problems[message] = None

    def _run(self, baseline, replaced):
        self._lab.rewind(baseline.row, replaced)
        self._runner.references = {
            key: type(known)(*map(copy, vars(known).values()))
            for key, known in baseline.references.items()
        }
        runtestprotocol(baseline.item, log=False, nextitem=baseline.item.session)
        self._failed |= {check.rule for check in self._record.checks if _fails(check)}
        return self._record

    # First each row runs on its evidence as it is, and each judge in it is tried alone.

    def _as_saved(self, item):
        row = self._runner._rows[item].id
        cost = sum(len(step.answers) + 2 for step in self._lab.recordings[row])
        baseline = Baseline(item, row, cost, self._runner.references)
        watch = Watch(partial(self._examine, baseline))
        with watch.active():
            baseline.record = record = self._run(baseline, {})
        for check in record.checks:
            baseline.nearest.setdefault(check.rule, baseline.by_message.get(check.message, []))
        baseline.readers = watch.readers(item.function)
        now, saved = (_verdicts(each) for each in (record, self._lab.records[row]))
        if now != saved:
            self._problem(
                f"{row} is not a function of its saved evidence. Replayed, it differs in "
                f"{sorted(set(now) ^ set(saved))[:5]}: {record.error}"
            )
        return baseline

    def _examine(self, baseline, check, judgement, nearest):
        baseline.nearest[check.rule] = baseline.by_message[check.message] = nearest
        if not judgement or (use := (baseline.row, check.rule, judgement.judge)) in self._judged:
            return
        self._judged.add(use)
        answers = judgement.answers()
        for answer in judgement.answers(only_direct=True):
            self._count["judges without an answer"] += 1
            # It may be handed an answer that it has no need of this time, such as a second log.
            passes = all(made.status == "PASS" for made in judgement.given(answer, None))
            if passes and (len(answers) == 1 or any(self._aims_at(judgement, [answer], check))):
                self._problem(f"Without {answer}, {check.rule} of {baseline.row} still passes.")
        known = self._aims.get(check.rule)
        if not known or baseline.cost < known[0].cost:
            for answer, name, value in islice(self._aims_at(judgement, answers, check), 1):
                self._aims[check.rule] = (baseline, answer, value)
                self._worked[answer.kind, name] += 1

    def _aims_at(self, judgement, answers, check):
        """Yield the spoiled values on which a judge fails."""
        for answer, name, spoil in self._spoilers(answers, check):
            with suppress(Exception):  # Nonsense may break a judge, which makes its row an ERROR.
                if any(map(_fails, judgement.given(answer, value := spoil()))):
                    yield answer, name, value

    # Then without an answer that it reads, a row must fail.

    def _remove_answers(self, baselines):
        """Answers of one kind that are read on the way to the same check are tried only once."""
        done = set()
        for baseline in baselines:
            last = [
                (step.outcome, {baseline.item.function})
                for step in self._lab.recordings[baseline.row][-1:]
            ]
            for answer, places in (*baseline.readers.items(), *last):
                uses = {(answer.kind, place) for place in places}
                if self._config.getoption("replay_all") or not uses <= done:
                    self._count["rows without an answer"] += 1
                    record = self._run(baseline, {answer: None})
                    if record.status != "FAIL":
                        why = (
                            f": {record.error.message} at {record.error.at}"
                            if record.error
                            else "."
                        )
                        self._problem(f"Without {answer}, {record.row} is {record.status}{why}")
                done |= uses

    # Last, each rule must fail in a whole row, on evidence that is there and wrong.

    def _spoil(self, baseline, replaced):
        self._count["rows with spoiled answers"] += 1
        self._run(baseline, replaced)

    def _spoil_together(self, baselines, rules):
        """Most faults do not hide each other, so one run of a long row can show dozens."""
        for baseline in baselines:
            aims = self._aims.items()
            waiting = {r: aim[1:] for r, aim in aims if aim[0] is baseline and r in rules}
            while waiting := {r: aim for r, aim in waiting.items() if r not in self._failed}:
                chosen = {answer: rule for rule, (answer, _) in waiting.items()}
                self._spoil(baseline, dict(waiting.pop(rule) for rule in chosen.values()))

    def _search(self, rule, baselines):
        having = [b for b in baselines if any(check.rule == rule for check in b.record.checks)]
        for baseline in having[:_ROWS_PER_RULE] if rule in MEANT_FOR else ():
            for answer, spoil in meant_for(rule, baseline.nearest.get(rule, [])):
                if rule not in self._failed:
                    self._spoil(baseline, {answer: spoil()})
        for baseline in having[:_ROWS_PER_RULE] + having[_ROWS_PER_RULE:][-1:]:
            if rule in self._failed:
                return
            for answer, name, spoil in self._candidates(rule, baseline)[:_TRIALS_PER_ROW]:
                self._spoil(baseline, {answer: spoil()})
                if rule in self._failed:
                    self._worked[answer.kind, name] += 1
                    return

    def _candidates(self, rule, baseline):
        aims = []

        def gather(check, judgement, nearest):
            if check.rule == rule and judgement and not aims:
                aims.extend(self._aims_at(judgement, judgement.answers(), check))

        if rule in self._aims:
            with Watch(gather).active():
                self._run(baseline, {})
        if aims:
            # A broad fault ended the row before this check; a deeper field is a narrower one.
            aims.sort(key=lambda aim: (-aim[1].count("."), len(aim[1])))
            return [(answer, name, lambda value=value: value) for answer, name, value in aims]
        check = next(check for check in baseline.record.checks if check.rule == rule)
        answers = baseline.nearest.get(rule, [])
        if check.about == "lab" or not answers:
            answers = [*self._lab.own_answers(baseline.row), *answers[:1]]
        return self._spoilers(answers, check)

    def _spoilers(self, answers, check):
        """Return the ways to spoil these answers, the likeliest to make `check` fail first.

        The order only saves time: a poor one can overlook a fault, and never invents one.
        """

        def rank(candidate):
            # A product walks both lists at once, where a nested loop would spend all trials on
            # the nearest answer. Starting at 2 keeps the first of either list from ruling alone.
            distance, place, answer, name, _ = candidate
            # Each success moves a spoiler up, since one kind of fault often fails several codes.
            return (2 + distance) * (2 + place) / (1 + 3 * self._worked[answer.kind, name])

        candidates = (
            (distance, place, answer, name, spoil)
            for distance, answer in enumerate(answers)
            for place, (name, spoil) in enumerate(spoilers(answer, self._lab.alike(answer), check))
        )
        return [candidate[2:] for candidate in sorted(candidates, key=rank)]


def _fails(check):
    """Failing for want of evidence is too easy: every judge does that."""
    if _NOT_COLLECTED in check.message and check.rule not in ("lab", "lab.status"):
        return False
    known = catalogue().get(check.rule)
    only_warns = check.rule in ONLY_WARNS or (known and known.severity == "warning")
    return check.status == "FAIL" or bool(only_warns and (check.status == "WARN" or check.accepted))


def _verdicts(record):
    return [(record.row, record.status), *((c.code, c.status) for c in record.checks)]
