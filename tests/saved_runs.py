"""Run folders written by hand, for the tests of what reads them."""

from datetime import UTC, datetime, timedelta
from io import BytesIO

from PIL import Image, ImageDraw

from tigersetup_lab.checks.core import Verdict, fault, worst
from tigersetup_lab.results.folder import RunFolder
from tigersetup_lab.results.record import (
    Counts,
    InstallerRecord,
    LabRecord,
    PackageRecord,
    RowRecord,
    StepRecord,
    StoredFile,
)

START = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
SHA256 = "5e" * 32


def passed(code, subject=None):
    return Verdict("PASS", "As expected.", subject).coded(code)


def failed(code, subject=None, found="something"):
    return fault("nothing", found, subject=subject).coded(code)


def warned(code, subject=None):
    return Verdict("WARN", "Not proved.", subject).coded(code)


def step(name, *artifacts, at=0, **fields):
    known = {"kind": "job", "status": "OK", "seconds": 2} | fields
    files = [StoredFile(path=path, sha256=SHA256) for path in artifacts]
    return StepRecord(name=name, started_at=START + timedelta(seconds=at), artifacts=files, **known)


def record(row, *checks, **fields):
    installer = InstallerRecord(file="App.exe", technology="NSIS", version="2.0", sha256=SHA256)
    status = "ERROR" if "error" in fields else "SKIP" if "skip" in fields else worst(checks)
    usual = {
        "status": status,
        "finished": True,
        "family": "lifecycle",
        "baseline": "TigerWinLab-Win11-Clean",
        "lab": LabRecord(name="wine", description="Wine 8.0, not Windows"),
        "package": PackageRecord(name="App", installer=installer),
        "started_at": START,
        "counts": Counts.of(checks),
    }
    return RowRecord(row=row, checks=list(checks), **usual | fields)


def added(subject, what="file", after=SHA256):
    return {"what": what, "subject": subject, "before": None, "after": after}


def ran(name, line, **fields):
    """Return the answer of a command that succeeded."""
    usual = {"name": name, "command_line": line, "session": "job", "end": "exited", "exit_code": 0}
    return {"kind": "commands.run", "value": usual | fields}


def png(words, size=(500, 390), colour="white"):
    picture = Image.new("RGB", size, colour)
    ImageDraw.Draw(picture).text((20, 20), words, fill="grey", font_size=28)
    picture.save(content := BytesIO(), "PNG")
    return content.getvalue()


def save(path, *records, files=None):
    """Write a run's folder. `files` has bytes, or documents to be written as JSON."""
    folder = RunFolder(path)
    for each in records:
        folder.write_json(f"{each.row}.json", each)
    folder.write_summary(records)
    for name, content in (files or {}).items():
        (folder.write if isinstance(content, bytes) else folder.write_json)(name, content)
    return path
