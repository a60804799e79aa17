"""Detects the runtimes that a package needs, and acquires the missing ones."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from . import machine, simulation
from .package import Json, expanded, remove_tree, sha256
from .request import Failure

if TYPE_CHECKING:
    from .run import Run


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def detect(dependency: Json) -> str | None:
    """The newest version present that is new enough."""
    rule = dependency["detect"]
    if rule["kind"] == "directory-version":
        names = (path.name for path in expanded(rule["path"]).glob("*"))
        versions = [n for n in names if re.fullmatch(rule["pattern"] or ".*", n, re.IGNORECASE)]
    else:
        values = (machine.read_value(key, rule["value"]) for key in rule["keys"])
        versions = [value[1] for value in values if value]
    minimum = _numbers(dependency["minimum_version"])
    usable = [text for text in versions if any(_numbers(text)) and _numbers(text) >= minimum]
    return max(usable, key=_numbers, default=None)


def _download(url: str) -> bytes:
    # urllib costs more to import than the rest of the engine, for one GET on the loopback.
    import socket
    from urllib.parse import urlsplit

    parts = urlsplit(url)
    if not parts.hostname:
        raise ConnectionError("TIGERSETUP_LAB_FIXTURES names no server")
    with socket.create_connection((parts.hostname, parts.port or 80), timeout=30) as connection:
        connection.sendall(f"GET {parts.path} HTTP/1.0\r\nHost: {parts.netloc}\r\n\r\n".encode())
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    if head.split()[1:2] != [b"200"]:
        raise OSError(f"{url} answered {head.splitlines()[:1]}")
    return body


class _Acquisition:
    def __init__(self, run: "Run", dependency: Json, record: Json) -> None:
        self.run, self.dependency, self.record = run, dependency, record
        self.id: str = dependency["id"]

    def _failure(self, status: str, message: str, **details: object) -> Failure:
        code = f"dependency_{status}"
        self.record |= {"status": status, "code": code, **details}
        self.run.log("dependency_failed", f"{self.id}: {message}", code=code)
        return Failure(code, f"{self.record['name']}: {message}", dependency=self.id, **details)

    def _reach(self, point: str, position: int, status: str) -> None:
        try:
            self.run.faults.reach(point, position, self.id)
        except Failure as fault:
            raise self._failure(status, str(fault)) from None

    def _fetch(self) -> bytes:
        source = self.dependency["acquisition"]
        if source["source"] == "embedded":
            self.record["url"] = f"payload:{source['entry']}"
            self.run.log("dependency_extracted", self.id, entry=source["entry"])
            return self.run.package.payload(source["entry"], source["sha256"])
        server = os.environ.get("TIGERSETUP_LAB_FIXTURES", "").rstrip("/")
        url = self.record["url"] = source["url"].replace("%TIGERSETUP_LAB_FIXTURES%", server)
        self.run.log("dependency_downloading", self.id, url=url)
        try:
            return _download(url)
        except OSError as error:
            reason = (
                "network_unavailable" if isinstance(error, ConnectionError) else "download_failed"
            )
            raise self._failure("unacquirable", str(error), reason=reason) from error

    def install(self, position: int) -> None:
        from .actions import run_program

        run, rules = self.run, self.dependency["install"]
        run.log("dependency_missing", self.id)
        if not run.request.acquire_dependencies:
            raise self._failure("missing", "it is missing, and may not be installed")
        if self.dependency["elevation_required"] and not simulation.is_elevated():
            raise self._failure("requires_elevation", "only an administrator can install it")
        run.advance(self.record["name"], 0)
        data = self._fetch()
        self.record["sha256"] = sha256(data)
        self._reach("before_dependency_install", position, "install_failed")
        program = run.site.state / "deps" / Path(self.record["url"]).name
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_bytes(data)
        run.log("dependency_installing", self.id)
        exit_code = self.record["exit_code"] = run_program(
            program, rules["arguments"], 600
        ).returncode
        remove_tree(program.parent)
        if exit_code not in rules["success_codes"] + rules["reboot_codes"]:
            raise self._failure("install_failed", f"its installer exited with {exit_code}")
        run.log("dependency_installed", self.id, exit_code=exit_code)
        self._reach("after_dependency_install", position, "unverified")
        if not (version := detect(self.dependency)):
            raise self._failure("unverified", "it is still missing after its installer ran")
        run.log("dependency_verified", self.id, version=version)
        reboot = exit_code in rules["reboot_codes"]
        action = "reboot_required" if reboot else "installed"
        self.record |= {"status": "installed", "action": action, "version": version}
        run.outcome["reboot_required"] |= reboot


def satisfy(run: "Run", options: Json) -> None:
    required = run.package.selected("dependencies", options)
    for position, dependency in enumerate(run.package.metadata["dependencies"], 1):
        record = {"id": dependency["id"], "name": dependency["display_name"], "action": "none"}
        run.outcome.setdefault("dependencies", []).append(record)
        if dependency not in required:
            record["status"] = "not_required"
        elif version := detect(dependency):
            record |= {"status": "present", "action": "detected", "version": version}
            run.log("dependency_detected", dependency["id"], version=version)
        else:
            _Acquisition(run, dependency, record).install(position)
