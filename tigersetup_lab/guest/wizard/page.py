"""One look at a wizard, and what a person would make of it in any language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..desktop.protocol import Control, Window

# Next in TigerSetup; then OK and Yes, which is also how NSIS numbers its Next.
_FORWARD_IDS = ("#101", "#1", "#6")
_FORWARD_LABELS = (r"^Typical\b", r"^(?:Next|Install|Finish|Close|Continue|OK|Yes)\W*$")
_CLOSING_LABEL = re.compile(r"(finish|close|done|zakończ)\W*", re.IGNORECASE)
# How the stock translations of NSIS and Inno Setup, and most authors, offer to open things.
_OPENS = re.compile(
    r"\b(?:run|launch|start|open|show|view|read|visit|restart|reboot|starten|ausführen|anzeigen"
    r"|öffnen|lancer|exécuter|démarrer|afficher|voir|ouvrir|ejecutar|iniciar|mostrar|ver|abrir"
    r"|executar|avvia|esegui|visualizza|apri|uitvoeren|weergeven|bekijken|uruchom|pokaż|otwórz"
    r"|spustit|zobrazit|kör|starta|visa|запустить|показать|просмотреть|открыть|запустити"
    r"|çalıştır|başlat)\b|read ?me|release notes|运行|執行|启动|显示|実行|起動|表示|실행",
    re.IGNORECASE,
)
# "Run App when Windows starts" and "Show on the desktop" are settings.
_SETS_UP = re.compile(
    r"\b(?:shortcuts?|icons?|menu|the desktop|taskbar|start-?up|boot|log ?[io]n|sign.?in|always"
    r"|automatically|with windows|when|as a service|default|files with)\b",
    re.IGNORECASE,
)

Identity = tuple[int, frozenset[tuple[str, int | None]]]


def matches(control: Control, pattern: str) -> bool:
    """``#101`` names a control by its id; anything else is a pattern for its label."""
    if re.fullmatch(r"#\d+", pattern):
        return control.id == pattern[1:]
    return bool(re.search(pattern, control.label.strip(), re.IGNORECASE))


def opens_something(label: str) -> bool:
    """Whether a last page's box starts a program or shows a document. The others stay ticked."""
    return bool(_OPENS.search(label)) and not _SETS_UP.search(label)


def _msi_forward(buttons: Sequence[Control]) -> Control | None:
    """In another language than English, go by the usual bottom row: Back, Next, Cancel."""
    named = (b for pattern in _FORWARD_LABELS for b in buttons if matches(b, pattern))
    bottom = max((button.box.y for button in buttons), default=0)
    row = sorted((b for b in buttons if b.box.y == bottom), key=lambda button: button.box.x)
    return next(named, None) or (row[-2] if len(row) >= 3 else None)


@dataclass(frozen=True)
class Page:
    window: Window
    controls: list[Control]

    @property
    def identity(self) -> Identity:
        """Labels are left out, since a progress page rewrites its own.

        Handles tell apart the pages of NSIS, which numbers each one's controls alike.
        """
        return self.window.handle, frozenset((c.id, c.handle) for c in self.controls)

    @property
    def shows_progress(self) -> bool:
        return bool(self.of_kind("progress"))

    @property
    def is_msi_dialog(self) -> bool:
        """Windows Installer opens a window for each page, and gives its controls no fixed ids."""
        return self.window.class_name.startswith("MsiDialog")

    @property
    def may_have_aborted(self) -> bool:
        """NSIS disables Cancel while it works, except in a download; an abort leaves only that."""
        enabled = {button.id: button.enabled for button in self.of_kind("button")}
        return self.shows_progress and enabled.get("1") is False and enabled.get("2") is True

    def of_kind(self, *kinds: str) -> list[Control]:
        return [control for control in self.controls if control.kind in kinds]

    def find(self, pattern: str) -> Control | None:
        return next((control for control in self.controls if matches(control, pattern)), None)

    def again(self, earlier: Control) -> Control | None:
        """Find a control of an earlier look. NSIS gives some ids to two controls of a page."""
        key = (earlier.id, earlier.kind, earlier.handle)
        return next((c for c in self.controls if (c.id, c.kind, c.handle) == key), None)

    def forward(self, patterns: Sequence[str] = ()) -> Control | None:
        """Return the button that leads on, enabled or not. Without patterns, work it out."""
        buttons = self.of_kind("button")
        if self.is_msi_dialog and not patterns:
            return _msi_forward(buttons)
        named = (b for pattern in patterns or _FORWARD_IDS for b in buttons if matches(b, pattern))
        # The focus can make Cancel the default, and on a progress page it is the only button.
        guessing = not (patterns or self.shows_progress)
        guessed = (b for b in buttons if guessing and b.default and b.label != "Cancel")
        return next(named, None) or next(guessed, None)

    def confirmation(self) -> Control | None:
        """Return the Yes of "Really cancel?", which is the first of two buttons."""
        buttons = self.of_kind("button")
        return min(buttons, key=lambda button: button.box.x) if len(buttons) == 2 else None

    def consent(self) -> Control | None:
        """Return what enables a disabled Next: in a licence's choice, accepting comes first."""
        choices = [c for c in self.of_kind("check", "radio") if c.enabled and not c.checked]
        return min(choices, key=lambda choice: choice.box.y, default=None)

    def offers(self) -> list[Control]:
        """Return the clicks that decline a last page's offers: to run, to read, to restart now."""
        ticked = (box for box in self.of_kind("check") if box.checked and box.enabled)
        opening = [box for box in ticked if opens_something(box.label)]
        later = sorted(self.of_kind("radio"), key=lambda radio: radio.box.y)[-1:]
        return opening + later

    def closes(self, forward: Control, follows_another: bool) -> bool:
        """Whether the work is done: it says so, or has left no way back and no way to cancel."""
        others = [b for b in self.of_kind("button") if b.enabled and b != forward]
        return bool(_CLOSING_LABEL.fullmatch(forward.label)) or (follows_another and not others)
