"""Where Wine would make a correct installer fail, and can be made to do as Windows does."""

import re
from pathlib import Path
from uuid import UUID

from .hives import Keys, expandable

_USER_PROGRAMS = {
    "5CD7AEE2-2219-4A67-B85D-6C9CE15660CB": r"%USERPROFILE%\AppData\Local\Programs",
    "BCBD3057-CA5C-4622-B42D-BC56DB0AE516": r"%USERPROFILE%\AppData\Local\Programs\Common",
}
# The kinds of known folder in Wine's shell32.
_OF_THE_USER, _REFUSED = 0, 3
_BUILTIN_MARK = b"Wine builtin DLL"
_PATH_PROPERTY = re.compile(r'(?<!\S)([A-Za-z_][\w.]*)=(?:"([A-Za-z]:\\[^"]*)"|([A-Za-z]:\\\S*))')

USER_KEYS: Keys = {
    r"Software\Microsoft\Windows\CurrentVersion\Explorer\User Shell Folders": {
        f"{{{folder}}}": expandable(path) for folder, path in _USER_PROGRAMS.items()
    },
    r"Software\Wine\DllOverrides": dict.fromkeys(
        ("advapi32", "shell32", "cmd.exe"), "native,builtin"
    ),
    # Wine would start this computer's own browser or mail program, inside the sandbox.
    r"Software\Wine\WineBrowser": {"Browsers": "/bin/true", "Mailers": "/bin/true"},
    # There is no window manager. Wine would leave the title bars to it, and wait 2 s for it to
    # confirm that a window has closed.
    r"Software\Wine\X11 Driver": {"Decorated": "N", "Managed": "N"},
    # Wine's theme takes 20 ms to draw a progress bar, and a wizard draws it for every file.
    r"Software\Microsoft\Windows\CurrentVersion\ThemeManager": {"ThemeActive": "0"},
}


def allow_user_programs(drive: Path) -> None:
    """Wine 8 refuses to name the per-user Program Files, where Inno Setup installs for one user.

    This changes that folder's kind in the machine's own copy of shell32, and makes Wine load the
    copy. A Wine that knows the folder is left as it is.
    """
    import pefile

    for library in drive.glob("windows/sys*/shell32.dll"):
        original = content = library.read_bytes()
        image = pefile.PE(data=original, fast_load=True)
        width = 8 if image.PE_TYPE == pefile.OPTIONAL_HEADER_MAGIC_PE_PLUS else 4
        for folder in _USER_PROGRAMS:
            if (offset := original.find(UUID(folder).bytes_le)) >= 0:
                address = image.OPTIONAL_HEADER.ImageBase + image.get_rva_from_offset(offset)
                refused, allowed = (
                    address.to_bytes(width, "little") + kind.to_bytes(width, "little")
                    for kind in (_REFUSED, _OF_THE_USER)
                )
                content = content.replace(refused, allowed, 1)
        if content != original:
            adopt(library, content)


def quote_pipe_files(drive: Path) -> None:
    """Wine 8's cmd passes a pipe through a temporary file, whose path it cuts at a space.

    The text that names the file ends the command, so an opening quote is enough, and fits.
    """
    bare, quoted = (text.encode("utf-16-le") for text in ("%s > %s\0", '%s >"%s\0'))
    for program in drive.glob("windows/sys*/cmd.exe"):
        if bare in (content := program.read_bytes()):
            adopt(program, content.replace(bare, quoted))


def adopt(file: Path, content: bytes) -> None:
    """Without its mark, Wine takes the file for the machine's own, and loads it as it is."""
    file.write_bytes(content.replace(_BUILTIN_MARK, bytes(len(_BUILTIN_MARK)), 1))


def chosen_folders(command_line: str) -> dict[str, str]:
    """Return the MSI properties that a command sets to a path: Wine must be told to keep them."""
    return {name: quoted or bare for name, quoted, bare in _PATH_PROPERTY.findall(command_line)}
