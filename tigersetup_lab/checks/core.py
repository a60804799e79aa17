"""Checks, and the decorators that make them.

A judge is a function of evidence. Decorated, it takes the check's code first and returns checks;
if it touches evidence that was never collected, the check fails instead of passing or raising.

    @judge
    def absent(folder: Observed[Folder]) -> Verdict:
        return holds(not folder.exists, f"no {folder.path}", f"{len(folder.files)} files")

    absent("root.absent", step[root])
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate, Literal, ParamSpec

from pydantic import Field, field_validator

from ..evidence.base import EvidenceMissing, Model, collected
from ..evidence.commands import Command
from .catalogue import catalogue

P = ParamSpec("P")
Status = Literal["PASS", "WARN", "FAIL"]


class Check(Model):
    name: str
    code: str
    status: Status
    message: str
    rule: str
    """The code without its step's prefix. With `subject`, it identifies a cause across rows."""
    subject: str | None = None
    expected: str | None = None
    found: str | None = None
    remedy: str | None = None
    about: Literal["installer", "lab"] = "installer"
    accepted: str | None = Field(None, description="Why lab-matrix.json accepts this finding")

    @field_validator("message", "subject", "expected", "found")
    @classmethod
    def _storable(cls, text: str | None) -> str | None:
        """A guest's JSON can hold half a surrogate pair, which UTF-8 cannot."""
        return text and text.encode(errors="backslashreplace").decode()

    def advised(self, *technologies: str) -> "Check":
        """Give a finding the catalogue's remedy, unless it has a more exact one."""
        known = self.status != "PASS" and self.about == "installer" and catalogue().get(self.rule)
        if self.remedy or not known:
            return self
        return self.model_copy(update={"remedy": known.remedy_for(*technologies) or None})

    def under(self, prefix: str) -> "Check":
        update = {"name": f"{prefix}/{self.name}", "code": f"{prefix}.{self.code}"}
        return self.model_copy(update=update)


@dataclass(frozen=True)
class Judgement:
    """One call of a judge, which an observer can repeat on other evidence."""

    judge: Callable[..., Check | list[Check]]
    code: str
    arguments: tuple[Any, ...]
    keywords: Mapping[str, Any]


Observer = Callable[[Check, Judgement | None], None]
_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


@contextmanager
def observing(observer: Observer | None) -> Iterator[None]:
    """Tell `observer` of each check as it is made, and of the judgement if a judge made it."""
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str
    subject: str | None = None
    expected: str | None = None
    found: str | None = None
    remedy: str | None = None
    about: Literal["installer", "lab"] = "installer"

    def coded(self, code: str, judgement: Judgement | None = None) -> Check:
        """Give it a code. What the catalogue calls a warning does not fail."""
        known = (
            catalogue().get(code) if (self.status, self.about) == ("FAIL", "installer") else None
        )
        weighed = replace(self, status="WARN") if known and known.severity == "warning" else self
        check = Check(name=code.replace(".", " "), code=code, rule=code, **vars(weighed))
        if observer := _observer.get():
            observer(check, judgement)
        return check


def is_true(condition: object) -> bool:
    """Refuse what is true whatever it found: a generator, or the reading of an absent file."""
    always_true = isinstance(condition, Verdict | Check | Command | Iterator) or callable(condition)
    if always_true or getattr(condition, "exists", True) is not True:
        raise TypeError(
            f"A {type(condition).__name__} is always true, so this check could not fail. Give a "
            "comparison, or a field such as `exists`; give a judge's checks to row.add."
        )
    return bool(condition)


def holds(
    condition: object,
    expected: str,
    found: str,
    *,
    subject: str | None = None,
    remedy: str | None = None,
    otherwise: Status = "FAIL",
) -> Verdict:
    """Pass with `expected` as the message, or say what was found instead."""
    if is_true(condition):
        return Verdict("PASS", f"As expected: {expected}.", subject)
    return replace(fault(expected, found, subject=subject, remedy=remedy), status=otherwise)


def fault(
    expected: str, found: str, *, subject: str | None = None, remedy: str | None = None
) -> Verdict:
    message = f"Expected {expected}; found {found}."
    return Verdict("FAIL", message, subject, expected, found, remedy)


def unproved(message: str, *, subject: str | None = None) -> Verdict:
    return Verdict("WARN", message, subject)


def _not_collected(missing: EvidenceMissing) -> Verdict:
    return Verdict("FAIL", f"The evidence was not collected: {missing}", about="lab")


def judge(function: Callable[P, Verdict]) -> Callable[Concatenate[str, P], Check]:
    """Make one check from a function that returns a verdict."""

    @wraps(function)
    def check(code: str, /, *arguments: P.args, **keywords: P.kwargs) -> Check:
        try:
            verdict = function(*arguments, **keywords)
        except EvidenceMissing as missing:
            verdict = _not_collected(missing)
        return verdict.coded(code, Judgement(check, code, arguments, keywords))

    return check


def judge_each(
    held: str,
) -> Callable[[Callable[P, Iterable[Verdict]]], Callable[Concatenate[str, P], list[Check]]]:
    """Make a check per verdict that a function yields; with none, one that says `held`."""

    def decorate(
        function: Callable[P, Iterable[Verdict]],
    ) -> Callable[Concatenate[str, P], list[Check]]:
        @wraps(function)
        def checks(code: str, /, *arguments: P.args, **keywords: P.kwargs) -> list[Check]:
            try:
                # A judge that finds nothing to loop over must not pass for want of evidence.
                for argument in (*arguments, *keywords.values()):
                    collected(argument)
                verdicts = list(function(*arguments, **keywords)) or [Verdict("PASS", held)]
            except EvidenceMissing as missing:
                verdicts = [_not_collected(missing)]
            judgement = Judgement(checks, code, arguments, keywords)
            return [verdict.coded(code, judgement) for verdict in verdicts]

        return checks

    return decorate


@judge
def equal(
    read: Callable[[], Any], expected: Any, what: str, *, subject: str | None = None
) -> Verdict:
    """``equal("scope", lambda: key.text("Scope"), "user", "the registered scope")``"""
    found = read()
    return holds(found == expected, f"{what} to be {expected!r}", repr(found), subject=subject)


def under(prefix: str, checks: Iterable[Check]) -> list[Check]:
    return [check.under(prefix) for check in checks]


def worst(checks: Iterable[Check]) -> Status:
    statuses = {check.status for check in checks}
    return "FAIL" if "FAIL" in statuses else "WARN" if "WARN" in statuses else "PASS"


def listed(items: Iterable[str], most: int = 5) -> str:
    """Join a few and count the rest: ``a, b and 3 more``."""
    items = list(items)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest if items else "none"


def shortened(text: str, most: int = 300) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} ... {text[-most // 2 :]}"
