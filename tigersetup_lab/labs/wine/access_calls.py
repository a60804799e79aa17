"""Have the machine's advapi32 note each access list that a program sets, which Wine would forget.

``SetNamedSecurityInfo`` gets a prelude that does this, and then goes on as before:

    if (information & DACL_SECURITY_INFORMATION && dacl)
        RegSetKeyValue(HKCU, KEY + letters, name, information | 0x100, dacl, dacl->AclSize);

The letters come from the processor's clock, so that one call does not overwrite another. The added
bit makes the value's type one that nobody takes for text or a number.
"""

import struct
from pathlib import Path

from .workarounds import adopt

_KEY = "Software\\Wine\\AccessLists\\"
_PAGE = 4096
_CODE_AND_DATA = 0xE0000020
_LETTERS = "0f31 250f0f0f0f 0d40404040"  # rdtsc; and eax, 0x0f0f0f0f; or eax, 0x40404040
# In these, a name stands for a distance from the end of its instruction, and @ marks the place
# from which 32-bit code measures instead.
_PRELUDES = {
    0x8664: f"""
        41f6c004 0f84 original          # test r8b, 4; jz original
        488b442430 4885c0 0f84 original # mov rax, dacl; test rax, rax; jz original
        51 52 4150 4151 4883ec38        # push rcx, rdx, r8, r9; sub rsp, 0x38
        4889442420 0fb74002 4889442428  # the fifth and sixth arguments: dacl and its size
        4589c1 410fbae908 4989c8        # the fourth and third: information | 0x100, and name
        {_LETTERS} 8905 letters         # mov [letters], eax
        488d15 key 48c7c101000080       # lea rdx, key; mov rcx, HKEY_CURRENT_USER
        e8 note                         # call RegSetKeyValue
        4883c438 4159 4158 5a 59        # add rsp, 0x38; pop r9, r8, rdx, rcx
        e9 original
    """,
    0x14C: f"""
        f644240c04 0f84 original        # test information, 4; jz original
        8b442418 85c0 0f84 original     # mov eax, dacl; test eax, eax; jz original
        0fb74802 51 50                  # push its size, and dacl
        ff742414 0fba2c2408 ff742410    # push information | 0x100, and name
        e800000000 @ 59                 # call next; pop ecx
        {_LETTERS} 8981 @letters        # mov [letters], eax
        8d81 @key 50 6801000080         # push key, and HKEY_CURRENT_USER
        e8 note                         # call RegSetKeyValue
        e9 original
    """,
}


def record(drive: Path) -> None:
    for library in drive.glob("windows/sys*/advapi32.dll"):
        adopt(library, _with_preludes(library.read_bytes()))


def _with_preludes(original: bytes) -> bytes:
    import pefile

    image = pefile.PE(data=original, fast_load=True)
    image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_EXPORT"]])
    exports = {symbol.name: symbol for symbol in image.DIRECTORY_ENTRY_EXPORT.symbols}
    start, section = image.OPTIONAL_HEADER.SizeOfImage, b""
    for suffix, encoding in ((b"A", "ascii"), (b"W", "utf-16-le")):
        function = exports[b"SetNamedSecurityInfo" + suffix]
        places = {"original": function.address, "note": exports[b"RegSetKeyValue" + suffix].address}
        places["key"] = start + len(section)
        section += _KEY.encode(encoding)
        places["letters"] = start + len(section)
        section += bytes(8)
        function.address = address = start + len(section)
        section += _linked(_PRELUDES[image.FILE_HEADER.Machine], address, places)
        section += bytes(len(section) % 2)
    offset = -(-len(original) // _PAGE) * _PAGE
    header = struct.pack("<8s4I12xI", b".lab", _PAGE, start, _PAGE, offset, _CODE_AND_DATA)
    image.set_bytes_at_offset(image.sections[-1].get_file_offset() + len(header), header)
    image.FILE_HEADER.NumberOfSections += 1
    image.OPTIONAL_HEADER.SizeOfImage += _PAGE
    return bytes(image.write()).ljust(offset, b"\0") + section.ljust(_PAGE, b"\0")


def _linked(listing: str, address: int, places: dict[str, int]) -> bytes:
    code, anchor = b"", 0
    for word in (word for line in listing.splitlines() for word in line.split("#")[0].split()):
        here = address + len(code)
        if word == "@":
            anchor = here
        elif (name := word.removeprefix("@")) in places:
            code += struct.pack("<i", places[name] - (here + 4 if name == word else anchor))
        else:
            code += bytes.fromhex(word)
    return code
