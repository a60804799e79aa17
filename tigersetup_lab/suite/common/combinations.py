"""The languages, scales and themes in which wizards are photographed: ``--lab-combinations``."""

import re

from ...errors import InputError
from ...labs.contract import Conditions

DEFAULT = (
    "en-US:100:light,en-US:100:dark,en-US:125:light,en-US:150:dark,en-US:200:dark,"
    "pl-PL:100:light,pl-PL:150:dark"
)
_COMBINATION = re.compile(r"([a-z]{2})-([a-z]{2}):(100|125|150|200)(?::(light|dark))?")


def combinations(option: str | None) -> dict[str, Conditions]:
    """Return each one's conditions by its row's id: ``pl-PL:150`` is the row ``pl-PL-150``."""
    rows = {}
    for text in (option or DEFAULT).split(","):
        if not (match := _COMBINATION.fullmatch(text.strip().lower())):
            raise InputError(
                f"--lab-combinations has {text!r}. Write LANGUAGE:SCALE or LANGUAGE:SCALE:THEME, "
                "as in en-US:100:dark,pl-PL:150. The scales are 100, 125, 150 and 200, and the "
                "themes light and dark."
            )
        language, scale, theme = f"{match[1]}-{match[2].upper()}", match[3], match[4]
        rows["-".join(filter(None, (language, scale, theme)))] = Conditions(
            language=language,
            scale_percent=int(scale),
            theme=None if not theme else "dark" if theme == "dark" else "light",
        )
    return rows
