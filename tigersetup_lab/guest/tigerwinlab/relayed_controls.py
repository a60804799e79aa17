"""What an element of the lab's UI Automation is to the person who sees it.

Without its Win32 providers, UI Automation calls every control a pane. Only an element's id, name,
bounds and accessibility state can be relied on, so its kind is pieced together.
"""

from collections.abc import Collection, Iterator
from typing import Any

from ..desktop.protocol import Box, Control, Kind, Window
from .relay import field, listed

# Bits of an element's accessibility state.
_UNAVAILABLE, _CHECKED, _DEFAULT = 0x1, 0x10, 0x100
_FIRST_OPTION, _FIRST_CHOICE, _CHOICES_PER_OPTION = 200, 400, 16

_TIGERSETUP_WIZARD = "TigerSetupWizard"
_IDS: dict[str, dict[Kind, tuple[int, ...]]] = {
    _TIGERSETUP_WIZARD: {
        "button": (2, 100, 101, 102),
        "radio": (111, 112, 122, 123),
        "document": (121, 151),
        "input": (133,),
        "progress": (161,),
        "check": (171,),
    },
    "TigerSetupQuestion": {"button": (1, 2)},
    # A dialog's standard buttons, and the progress bar of NSIS.
    "#32770": {"button": (1, 2, 3, 4, 5, 6, 7), "progress": (1004,)},
}
# Control types, accessibility roles by name and by number, and window classes.
_WORDS: dict[Kind, str] = {
    "check": "checkbox checkbutton 44 tnewcheckbox",
    "radio": "radiobutton 45 tnewradiobutton",
    "progress": "progressbar 48 msctls_progress32 tnewprogressbar",
    "document": "document 15",
    "input": "edit combobox list tree",
    "button": "button pushbutton 43 tnewbutton",
}


def box_of(reply: Any) -> Box:
    return Box(*(int(field(reply, "bounds", side) or 0) for side in Box._fields))


def control_ids(node: Any) -> Iterator[str]:
    """A control's id is a number; a title bar and a scroll bar's parts have words."""
    for child in listed(field(node, "children")):
        if (identity := str(field(child, "automationId"))).isdecimal():
            yield identity
        yield from control_ids(child)


def is_shown(element: Any) -> bool:
    """The controls of a wizard's other pages are off the screen, or have no bounds."""
    return not field(element, "offscreen") and min(box_of(element)[2:]) > 0


def control(
    window: Window, identity: str, element: Any, native: Any, neighbours: Collection[str]
) -> Control:
    """`native` is what ``Get-DialogControl`` said of it, and `neighbours` the page's ids."""
    state, toggle = field(element, "legacy", "state"), field(element, "toggleState")
    ticked = toggle == "On" if toggle else None if state is None else bool(state & _CHECKED)
    kind = _kind_by_id(window, int(identity), neighbours) or _stated_kind(element, native)
    if ticked and kind in ("button", "other"):
        kind = "check"
    return Control(
        id=identity,
        kind=kind,
        label=str(field(element, "name") or ""),
        enabled=field(native, "enabled") is not False and not (state or 0) & _UNAVAILABLE,
        checked=ticked if kind in ("check", "radio") else None,
        default=bool((state or 0) & _DEFAULT),
        box=box_of(element),
    )


def _kind_by_id(window: Window, number: int, neighbours: Collection[str]) -> Kind | None:
    if window.class_name == _TIGERSETUP_WIZARD and number >= _FIRST_OPTION:
        if number >= _FIRST_CHOICE:
            return "radio"
        # An option with choices is their heading.
        first_choice = _FIRST_CHOICE + _CHOICES_PER_OPTION * (number - _FIRST_OPTION)
        return "other" if str(first_choice) in neighbours else "check"
    known = _IDS.get(window.class_name, {})
    return next((kind for kind, numbers in known.items() if number in numbers), None)


def _stated_kind(element: Any, native: Any) -> Kind:
    """A box's window class is ``Button`` too, so that word counts last."""
    statements = (
        field(element, "controlType"),
        field(element, "legacy", "role"),
        field(element, "className"),
        field(native, "controlType"),
    )
    said = {
        str(word).lower().replace(" ", "").removeprefix("controltype.").removeprefix("role_system_")
        for word in statements
    }
    return next((kind for kind, words in _WORDS.items() if said & set(words.split())), "other")
