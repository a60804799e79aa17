"""How the agent's answers become bytes."""

import json
import re

# What a batch job reads, what it writes, and the key of its result that holds the answers' hash.
REQUEST, ANSWERS, DIGEST = "request.json", "answers.jsonl", "answersSha256"

_SURROGATE = re.compile("[\ud800-\udfff]")


def encode(document: object) -> bytes:
    """Return one line of UTF-8 JSON that every reader accepts.

    Windows allows half a surrogate pair in any name; it is spelled out as text, ``\\ud800``.
    """
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    return _SURROGATE.sub(lambda half: f"\\\\u{ord(half[0]):04x}", text).encode()


def token_for_stand_in(run_as: str) -> dict[str, str]:
    """Return the variable that tells the TigerSetup stand-in which token to act out."""
    return {"TIGERSETUP_LAB_TOKEN": "standard" if run_as == "interactiveUser" else "elevated"}
