"""Files that are kept with the results, and not judged."""

from .base import Answers, Model, Probe


class Kept(Model):
    kept: dict[str, str]
    """By a file's path on the machine, the name of its artifact."""


class KeepFiles(Probe, Answers[Kept]):
    kind = "keeping.keep"
    paths: list[str]
    most_bytes: int = 64 * 1024
    most_files: int = 20
