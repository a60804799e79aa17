"""The wizard's controls: which page shows which, and what the user chose on them."""

import ctypes
from pathlib import Path

from ..package import Json, Package
from .canvas import Canvas
from .texts import LANGUAGES, TEXTS

BACK, NEXT, CANCEL, BROWSE = 100, 101, 2, 102
SCOPE_TEXT, ME_ONLY, ALL_USERS, ACCEPT, DECLINE, FOLDER = 110, 111, 112, 122, 123, 133
SUMMARY, STATUS, BAR, RESULT, LAUNCH, LOG = 151, 160, 161, 170, 171, 172
_ROWS_PER_PAGE = 9


def _choice_id(option: int, choice: int) -> int:
    return 400 + 16 * option + choice


class Pages(Canvas):
    default_button = NEXT

    def __init__(self, package: Package, language: str, uninstalling: bool) -> None:
        self.package, self.language = package, language
        self.page = ""
        self.controls_by_page: dict[str, list[int]] = {}
        self.title = self.say("uninstall-title" if uninstalling else "title")
        super().__init__("TigerSetupWizard", self.title, (520, 360))
        for control, left in ((BACK, 188), (NEXT, 296), (CANCEL, 410)):
            self.add(control, "button", "", (left, 322, 102, 28))
        self._lay_out()
        self._lay_out_options()

    def say(self, key: str) -> str:
        return TEXTS[key][LANGUAGES.index(self.language)].format(name=self.package.name)

    def paint(self, device: int) -> None:
        if self.page:
            self.write(
                device, (24, 16, 330, 28), self.say(self.page.split("-")[0]), self.heading_font
            )
            self.write(device, (24, 329, 160, 20), "TigerSetup stand-in", self.font)

    def _place(
        self,
        page: str,
        control: int,
        kind: str,
        text: str,
        top: int,
        height: int = 22,
        indent: int = 0,
    ) -> None:
        self.add(control, kind, text, (24 + indent, top, 472 - indent, height))
        self.controls_by_page.setdefault(page, []).append(control)

    def _lay_out(self) -> None:
        say, place = self.say, self._place
        place("scope", SCOPE_TEXT, "text", say("scope-text"), 56)
        place("scope", ME_ONLY, "first-radio", say("user"), 96)
        place("scope", ALL_USERS, "radio", say("machine"), 126)
        place("licence", 120, "text", say("licence-text"), 56)
        terms = self.package.metadata["license"].replace("\n", "\r\n")
        place("licence", 121, "document", terms, 80, 168)
        place("licence", ACCEPT, "first-radio", say("accept"), 256)
        place("licence", DECLINE, "radio", say("decline"), 280)
        self.check(DECLINE)
        place("destination", 130, "text", say("destination-text"), 56)
        place("destination", 131, "text", say("folder-note"), 80)
        place("destination", 132, "text", say("folder"), 116)
        place("destination", FOLDER, "edit", "", 138)
        self.add(BROWSE, "button", say("browse"), (394, 168, 102, 28))
        self.controls_by_page["destination"].append(BROWSE)
        kibibytes = -(-self.package.facts["estimated_size"] // 1024)
        place("destination", 134, "text", f"{say('size')} {kibibytes} KiB", 280)
        place("ready", 150, "text", say("ready-text"), 56)
        place("ready", SUMMARY, "document", "", 80, 220)
        place("confirm", 180, "text", say("confirm-text"), 56, 44)
        place("progress", STATUS, "text", "", 76, 44)
        place("progress", BAR, "progress", "", 124)
        place("finish", RESULT, "text", "", 56, 66)
        place("finish", LAUNCH, "check", say("launch"), 130)
        place("finish", LOG, "text", "", 250, 50)

    def _label(self, entry: Json) -> str:
        labels = entry["labels"]
        return str(labels.get(self.language) or labels.get("en-US") or self.say(entry["kind"]))

    def _lay_out_options(self) -> None:
        number, row = -1, _ROWS_PER_PAGE
        for index, option in enumerate(self.package.metadata["options"]):
            choices = option.get("choices", [])
            if row + 1 + len(choices) > _ROWS_PER_PAGE:
                number, row = number + 1, 0
                self._place(f"options-{number}", 140 + number, "text", self.say("options-text"), 56)
            page, top = f"options-{number}", 84 + 24 * row
            self._place(page, 200 + index, "text" if choices else "check", self._label(option), top)
            for position, choice in enumerate(choices):
                kind, top = "radio" if position else "first-radio", top + 24
                self._place(
                    page, _choice_id(index, position), kind, self._label(choice), top, indent=16
                )
            row += 1 + len(choices)

    def show_options(self, values: Json) -> None:
        for index, option in enumerate(self.package.metadata["options"]):
            value = values[option["name"]]
            self.check(200 + index, value is True)
            for position, choice in enumerate(option.get("choices", [])):
                self.check(_choice_id(index, position), choice["value"] == value)

    def chosen_options(self) -> dict[str, tuple[str, str | None]]:
        """Each option's `--option` value, and its line in the summary if it has one."""
        chosen: dict[str, tuple[str, str | None]] = {}
        for index, option in enumerate(self.package.metadata["options"]):
            ticked, label = self.is_checked(200 + index), self._label(option)
            chosen[option["name"]] = ("on", label) if ticked else ("off", None)
            for position, choice in enumerate(option.get("choices", [])):
                if self.is_checked(_choice_id(index, position)):
                    chosen[option["name"]] = (choice["value"], f"{label}: {self._label(choice)}")
        return chosen

    def browse(self) -> None:
        shell32, path = ctypes.windll.shell32, ctypes.create_unicode_buffer(260)
        shell32.SHBrowseForFolderW.restype = ctypes.c_void_p
        # A BROWSEINFO with only its owner set.
        picked = shell32.SHBrowseForFolderW((ctypes.c_void_p * 8)(self.window))
        if picked and shell32.SHGetPathFromIDListW(ctypes.c_void_p(picked), path):
            self.set_text(FOLDER, str(Path(path.value, self.package.name)))
