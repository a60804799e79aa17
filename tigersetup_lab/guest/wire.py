"""How the agent's answers become bytes."""

import json
import re

# What a batch job reads, what it writes, and the key of its result that holds the answers' hash.
REQUEST, ANSWERS, DIGEST = "request.json", "answers.jsonl", "answersSha256"
# A linked agent's first line, the host's last, and the file that may carry the host's lines.
GREETING, FAREWELL, REQUESTS = b"tigersetup-lab agent", b"farewell", "requests.jsonl"
SILENCE_SECONDS = 120
"""A linked agent that hears nothing for so long takes the host for lost."""

_NOT_ASCII = re.compile("[^\0-\x7f]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def encode(document: object) -> bytes:
    """Return one line of UTF-8 JSON that every reader accepts.

    Windows allows half a surrogate pair in any name; it is spelled out as text, ``\\ud800``.
    """
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    return _SURROGATE.sub(lambda half: f"\\\\u{ord(half[0]):04x}", text).encode()


def encode_ascii(document: object) -> bytes:
    """As `encode`, for a link on which a shell may recode text."""
    text = encode(document).decode()
    return _NOT_ASCII.sub(lambda letters: json.dumps(letters[0])[1:-1], text).encode()


def token_for_stand_in(run_as: str) -> dict[str, str]:
    """Return the variable that tells the TigerSetup stand-in which token to act out."""
    return {"TIGERSETUP_LAB_TOKEN": "standard" if run_as == "interactiveUser" else "elevated"}
