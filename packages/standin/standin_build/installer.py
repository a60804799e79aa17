"""Builds an installer file, and reads one back."""

import json
import re
import zipfile
import zlib
from pathlib import Path

from . import programs
from .manifest import BuildError, Manifest, sha256
from .programs import Json

ENGINE = {"name": "TigerSetup", "version": "0.0.0", "publisher": "IT Tiger"}


def build(manifest_path: Path, version: str, output: Path, defects: list[str]) -> None:
    manifest = Manifest(manifest_path, version)
    try:
        metadata, product = manifest.metadata(), manifest.product
    except KeyError as error:
        raise BuildError(f"{manifest_path} lacks the key {error}") from error
    beside = {
        "tigersetup-setup.exe": programs.program("engine", ENGINE, "Setup.exe", {}),
        "tigersetup-loader.exe": programs.program("loader", ENGINE, "Setup.exe", {}),
    }
    file_name = f"{product['name']}-{version}-Setup.exe"
    engine = programs.program("engine", product, file_name, {})
    metadata["defects"] = sorted(set(defects))
    metadata["package"]["engine"] = {
        "tigersetup_version": ENGINE["version"],
        "engine_sha256": sha256(beside["tigersetup-setup.exe"]),
        "loader_sha256": sha256(beside["tigersetup-loader.exe"]),
        "engine_block_sha256": sha256(engine),
    }
    metadata["windows"] = {
        re.sub("(?<=.)(?=[A-Z])", "_", key.removeprefix("Legal")).lower(): text
        for key, text in programs.version_strings(product, file_name).items()
    }
    members = {
        "engine.exe": engine,
        "package.json": json.dumps(metadata).encode(),
        # A list of its own spares the loader the import of a JSON parser.
        "defects.txt": " ".join(metadata["defects"]).encode(),
    }
    uninstaller = programs.program("loader", product, file_name, members | {"uninstaller": b""})
    members["uninstall.exe"] = uninstaller
    members |= {f"payload/{name}": data for name, data in manifest.payload.items()}
    beside[output.name] = programs.program("loader", product, file_name, members)
    if legacy := manifest.table.get("legacy"):
        predecessor = product | {"version": legacy["version"]}
        beside[legacy["file"]] = programs.sample("legacy", predecessor, legacy["file"], legacy)
    output.parent.mkdir(parents=True, exist_ok=True)
    for name, data in beside.items():
        output.with_name(name).write_bytes(data)


class _Reader:
    """Reads members without the ZIP's own check, so that damage is reported and not raised."""

    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        try:
            with zipfile.ZipFile(path) as archive:
                self.members = {member.filename: member for member in archive.infolist()}
                self.metadata: Json = json.loads(archive.read("package.json"))
        except (zipfile.BadZipFile, KeyError) as error:
            raise BuildError(f"{path} is not a stand-in installer: {error}") from error
        self.entries = [name for name in self.members if name.startswith("payload/")]

    def offset(self, name: str) -> int:
        return self.members[name].header_offset + 30 + len(name.encode())

    def read(self, name: str) -> bytes:
        start = self.offset(name)
        return self.data[start : start + self.members[name].file_size]


def inspect(path: Path) -> Json:
    reader = _Reader(path)
    metadata = {key: value for key, value in reader.metadata.items() if key != "license"}
    payload = b"".join(map(reader.read, reader.entries))
    engine, package_json = reader.read("engine.exe"), reader.read("package.json")
    loader_length = reader.offset("engine.exe")
    footer_offset = reader.data.rindex(b"PK\x05\x06")
    layout = {
        "file_length": len(reader.data),
        "loader_length": loader_length,
        "footer_offset": footer_offset,
    }
    for block, offset, data in (
        ("engine", loader_length, engine),
        ("payload", reader.offset(reader.entries[0]) if reader.entries else footer_offset, payload),
        ("metadata", reader.offset("package.json"), package_json),
    ):
        layout[f"{block}_offset"] = offset
        layout[f"{block}_length"] = layout[f"{block}_uncompressed_length"] = len(data)
    package = metadata["package"]
    package["metadata_sha256"] = package["metadata_block_sha256"] = sha256(package_json)
    package["payload_sha256"] = sha256(payload)
    package["engine"] |= {
        "loader_block_sha256": sha256(reader.data[:loader_length]),
        "engine_block_sha256_actual": sha256(engine),
        "engine_compressed_sha256": sha256(engine),
    }
    problems = [
        {"code": "payload_corrupt", "message": f"{name} does not match its checksum"}
        for name, member in reader.members.items()
        if zlib.crc32(reader.read(name)) != member.CRC
    ]
    batch = {"batch": 0, "first_file": 0, "file_count": len(metadata["files"])}
    return {
        "schema": 1,
        "stand_in": True,
        "file": str(path),
        "role": "uninstaller" if "uninstaller" in reader.members else "installer",
        "format": {"major": 3, "minor": 0},
        "layout": layout,
        **metadata,
        "icon": [],
        "file_batches": [batch | {"bytes": package["estimated_size"]}],
        "entries": [
            {
                "name": name.removeprefix("payload/"),
                "size": reader.members[name].file_size,
                "offset": reader.offset(name) - layout["payload_offset"],
                "crc32": f"{reader.members[name].CRC:08x}",
            }
            for name in reader.entries
        ],
        "verification": {
            "status": "failed" if problems else "ok",
            "entries_checked": len(reader.entries),
            "problems": problems,
        },
    }


def export(path: Path, destination: Path) -> None:
    if destination.exists():
        raise BuildError(f"output_exists: {destination}")
    reader = _Reader(path)
    members = {name.removeprefix("payload/"): reader.read(name) for name in reader.entries}
    destination.write_bytes(programs.archive(members))
