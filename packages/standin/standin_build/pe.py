"""Writes the small x64 executable that every stand-in program begins with.

It loads the lab's Python into its own process and runs one module from the ZIP appended to it. So
the process, its windows and its command line belong to the program's file, not to python.exe.
"""

import struct

PYTHON = r"C:\TigerSetupLab\python"
# Below 4 GiB and never relocated, so that every address fits a 32-bit immediate.
IMAGE_BASE = 0x400000
SECTION_RVA = 0x1000
FILE_ALIGNMENT = 0x200
IMPORTS = ("LoadLibraryExW", "GetProcAddress", "ExitProcess")


def _wide(text: str) -> bytes:
    return (text + "\0").encode("utf-16-le")


def _padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)


class _Section:
    def __init__(self) -> None:
        self.data = b""

    @property
    def next_rva(self) -> int:
        return SECTION_RVA + len(self.data)

    def add(self, data: bytes) -> int:
        rva = self.next_rva
        self.data += _padded(data, 16)
        return rva


def _version_node(key: str, value: bytes | str = b"", children: bytes = b"") -> bytes:
    is_text = isinstance(value, str)
    data = _wide(value) if isinstance(value, str) else value
    body = _padded(bytes(6) + _wide(key), 4) + data + children
    header = struct.pack("<3H", len(body), len(data) // 2 if is_text else len(data), is_text)
    return _padded(header + body[6:], 4)


def _version_resource(strings: dict[str, str], rva: int) -> bytes:
    major, minor, patch, build = map(int, strings["FileVersion"].split("."))
    number = (major << 16 | minor, patch << 16 | build)
    fixed = struct.pack("<13I", 0xFEEF04BD, 0x10000, *number, *number, 0x3F, 0, 0x40004, 1, 0, 0, 0)
    texts = b"".join(_version_node(key, text) for key, text in strings.items())
    table = _version_node("040904B0", children=texts)
    translation = _version_node("Translation", struct.pack("<2H", 0x409, 1200))
    info = _version_node(
        "VS_VERSION_INFO",
        fixed,
        _version_node("StringFileInfo", children=table)
        + _version_node("VarFileInfo", children=translation),
    )
    # Three directories of one entry each: the type RT_VERSION, the name 1, the language.
    levels = ((16, 0x80000000 | 24), (1, 0x80000000 | 48), (0x409, 72))
    tree = b"".join(struct.pack("<12x2H2I", 0, 1, *level) for level in levels)
    return tree + struct.pack("<4I", rva + 88, len(info), 0, 0) + info


def _entry_code(section: _Section, import_table: int, module: str) -> bytes:
    def address(rva: int) -> bytes:
        return struct.pack("<I", IMAGE_BASE + rva)

    def call(function: str) -> bytes:
        return b"\xff\x14\x25" + address(import_table + 8 * IMPORTS.index(function))

    script = (
        f"import nt, sys; nt._add_dll_directory({PYTHON!r}); sys.path.insert(0, sys.executable); "
        f"from standin_runtime.{module} import main; sys.exit(main())"
    )
    words = ("python", "-I", "-S", "-B", "-X", "utf8", "-c", script)
    pointers = [IMAGE_BASE + section.add(_wide(word)) for word in words]
    argv = section.add(struct.pack(f"<{len(words) + 1}Q", *pointers, 0))
    run_python = b"".join((
        b"\x48\x89\xc1",  # mov rcx, rax
        b"\xba" + address(section.add(b"Py_Main\0")),  # mov edx, name
        call("GetProcAddress"),
        b"\xb9" + struct.pack("<I", len(words)),  # mov ecx, argc
        b"\xba" + address(argv),  # mov edx, argv
        b"\xff\xd0\x89\xc1",  # call rax; mov ecx, eax
    ))  # fmt: skip
    return b"".join((
        b"\x48\x83\xec\x28",  # sub rsp, 40
        b"\xb9" + address(section.add(_wide(PYTHON + r"\python312.dll"))),  # mov ecx, path
        b"\x31\xd2\x41\xb8\x08\0\0\0",  # xor edx, edx; mov r8d, LOAD_WITH_ALTERED_SEARCH_PATH
        call("LoadLibraryExW"),
        b"\xb9\x08\0\0\0",  # mov ecx, 8: `platform_unsupported`, when there is no Python
        b"\x48\x85\xc0\x74" + bytes([len(run_python)]),  # test rax, rax; jz exit
        run_python,
        call("ExitProcess"),
    ))  # fmt: skip


def executable(module: str, version_strings: dict[str, str], console: bool = False) -> bytes:
    """An image that exits with the result of `standin_runtime.<module>.main()`."""
    section = _Section()
    names = [section.add(b"\0\0" + name.encode() + b"\0") for name in IMPORTS]
    thunks = struct.pack(f"<{len(names) + 1}Q", *names, 0)
    lookup_table, import_table = section.add(thunks), section.add(thunks)
    library = section.add(b"kernel32.dll\0")
    imports = section.add(struct.pack("<5I20x", lookup_table, 0, 0, library, import_table))
    entry = section.add(_entry_code(section, import_table, module))
    resource = _version_resource(version_strings, section.next_rva)
    resources = section.add(resource)

    body = _padded(section.data, FILE_ALIGNMENT)
    image_size = SECTION_RVA + len(_padded(body, 0x1000))
    headers = b"".join((
        struct.pack("<2s58xI4s", b"MZ", 64, b"PE"),
        struct.pack("<2H12x2H", 0x8664, 1, 240, 0x23),
        struct.pack("<H2x5IQ", 0x20B, len(body), 0, 0, entry, SECTION_RVA, IMAGE_BASE),
        struct.pack("<2I6H", 0x1000, FILE_ALIGNMENT, 6, 0, 0, 0, 6, 0),
        struct.pack("<4I2H", 0, image_size, FILE_ALIGNMENT, 0, 3 if console else 2, 0x100),
        struct.pack("<4Q2I", 0x400000, 0x1000, 0x100000, 0x1000, 0, 16),
        struct.pack("<8x4I104x", imports, 40, resources, len(resource)),
        struct.pack("<8s4I12xI", b".text", len(body), SECTION_RVA, len(body), 0x200, 0xE0000060),
    ))  # fmt: skip
    return _padded(headers, FILE_ALIGNMENT) + body
