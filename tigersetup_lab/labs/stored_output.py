"""How much of a command's output goes into the results. Checks judge all of it."""

from typing import Any

from .documents import JobResult

STORED_CHARACTERS = 100_000
_STREAMS = ("stdout", "stderr")


def abridged(document: JobResult) -> JobResult:
    """Return a copy in which each long output keeps only its start and its end."""
    if not document.result:
        return document
    answers = [*map(_abridged_answer, document.result.answers)]
    result = document.result.model_copy(update={"answers": answers})
    return document.model_copy(update={"result": result})


def _abridged_answer(answer: Any) -> Any:
    if not (isinstance(answer, dict) and isinstance(value := answer.get("value"), dict)):
        return answer
    streams = {name: _ends(value[name]) for name in _STREAMS if isinstance(value.get(name), str)}
    return answer | {"value": value | streams}


def _ends(text: str) -> str:
    if len(text) <= STORED_CHARACTERS:
        return text
    half = STORED_CHARACTERS // 2
    gap = (
        f"[{len(text) - STORED_CHARACTERS:,} characters are left out: "
        f"the limit for stored output is {STORED_CHARACTERS:,}]"
    )
    return f"{text[:half]}\n{gap}\n{text[-half:]}"
