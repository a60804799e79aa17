"""Ways to spoil an answer. Each has a name, so that one that has worked can be tried first."""

import json
from functools import partial

from .aimed import AIMED, MEANT_FOR

_WIDEST = 40


def spoilers(answer, alike, check):
    """Yield names, each with a function that returns a spoiled value.

    `alike` are other values that a probe like this one saw, and `check` is the one to make fail.
    """
    if answer.value is None:
        return
    for number, other in enumerate(alike):
        yield f"what another step saw ({number})", lambda other=other: other
    for name, spoil in AIMED.get(answer.kind, {}).items():
        yield name, partial(_aimed, spoil, answer.value, check)
    if answer.kind != "lab.snapshot":
        for name, value in _variations(answer.value):
            yield name, lambda value=value: value


def meant_for(rule, answers):
    """Yield the answers that can show this rule's own fault, each with a function as above."""
    fault = MEANT_FOR[rule]
    for answer in answers:
        if answer.value is not None and fault in AIMED[answer.kind].values():
            yield answer, partial(_aimed, fault, answer.value, None)


def _aimed(spoil, value, check):
    spoiled = json.loads(json.dumps(value))
    spoil(spoiled, check)
    return spoiled


def _variations(value):
    """Yield copies that each differ from `value` in one place."""
    match value:
        case bool():
            yield " flipped", not value
        case int() | float():
            yield " raised", value + 1
            yield " zero", 0
        case str() if value.lstrip().startswith("{") and (document := _parsed(value)):
            yield from ((name, json.dumps(other)) for name, other in _variations(document))
        case str():
            yield " other", "9.9.9"
            yield " empty", ""
            yield " null", None
        case None:
            yield " given", "9.9.9"
        case list():
            yield from _of_list(value)
        case dict():
            yield " emptied", {}
            for key in list(value)[:_WIDEST]:
                yield from ((f".{key}{n}", value | {key: v}) for n, v in _variations(value[key]))


def _of_list(items):
    if not items:
        yield " filled", ["9.9.9"]
        return
    yield " emptied", []
    yield " doubled", items * 2
    yield " reversed", items[::-1]
    yield " cut", items[:1]
    # The same change to every item, so that the one that matters need not be found.
    each = [dict(_variations(item)) for item in items]
    for name in dict.fromkeys(name for variations in each for name in variations):
        yield f"[]{name}", [v.get(name, item) for v, item in zip(each, items, strict=True)]


def _parsed(text):
    try:
        return json.loads(text)
    except ValueError:
        return None
