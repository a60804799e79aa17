"""A machine has the same few fonts whatever this computer has installed.

Wine records each font that fontconfig offers in the registry, so fontconfig offers none, and the
machine's own are in its Fonts folder.
"""

import shutil
from pathlib import Path

NO_FONTS = "<fontconfig/>\n"
"""A configuration for fontconfig."""

# Debian's Wine overlooks its own fonts: labels are cut off, and symbols show as letters.
_WINES = ("marlett", "tahoma", "tahomabd")
# Wine falls back on these families. They take the file names of the fonts that they stand for.
_LIBERATION = {"Sans": "arial", "Serif": "times", "Mono": "cour"}
_STYLES = {"Regular": "", "Bold": "bd"}
_LIBERATION_FOLDERS = ("truetype/liberation", "liberation", "liberation-*")


def sources(wine: Path) -> dict[str, Path]:
    """Return the fonts that this computer can supply, by their names on the machine."""
    system = Path("/usr/share/fonts")
    folders = [folder for pattern in _LIBERATION_FOLDERS for folder in system.glob(pattern)]
    folders += [wine.parent.parent / "share/wine/fonts", Path("/usr/share/wine/fonts")]
    wanted = {name: name for name in _WINES} | {
        stem + suffix: f"Liberation{family}-{style}"
        for family, stem in _LIBERATION.items()
        for style, suffix in _STYLES.items()
    }
    return {
        f"{name}.ttf": font
        for folder in reversed(folders)
        for name, original in wanted.items()
        if (font := folder / f"{original}.ttf").is_file()
    }


def install(wine: Path, drive: Path) -> None:
    for name, font in sources(wine).items():
        shutil.copyfile(font, drive / "windows/Fonts" / name)
