"""``lab-matrix.json``: what a product says about itself."""

import json
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from ..errors import InputError
from ..evidence.base import Model
from ..evidence.commands import Reply
from ..evidence.registry import Scope

FILE_NAME = "lab-matrix.json"
PLACEHOLDER_REASON = "..."
_LIMIT_BYTES = 16 * 1024 * 1024


class Section(Model):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known and key not in cls.model_fields:
                nearest = get_close_matches(key, known, n=1, cutoff=0)[0]
                raise ValueError(
                    f'unknown key "{key}"; did you mean "{nearest}"? '
                    f"The keys here are {', '.join(known)}"
                )
        return given


def _pattern(text: str) -> str:
    try:
        re.compile(text.replace("{version}", "0"))
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return text


def _path(text: str) -> str:
    if control := re.search(r"[\x00-\x1f]", text):
        raise ValueError(
            f"{json.dumps(control[0])[1:-1]} is a control character in JSON; "
            "write each backslash twice"
        )
    return text


GuestPath = Annotated[str, Field(min_length=1), AfterValidator(_path)]
Text = Annotated[str, Field(min_length=1)]


class Smoke(Section):
    name: Text
    path: GuestPath
    arguments: list[str] = []
    expected_exit_code: int = 0
    expected_output_pattern: Annotated[str, AfterValidator(_pattern)] = ""


class Link(Section):
    path: GuestPath
    target: GuestPath


class Layout(Section):
    """Where an install in one scope puts things. Without it, a trial install finds out."""

    root: GuestPath
    registration_key: Text | None = None
    path_entries: list[GuestPath] = []
    shortcuts: list[Link] = []

    def resolved(self, path: str) -> str:
        """Return a path that is relative, or starts with ``%INSTALLROOT%``, below `root`."""
        return re.sub("%INSTALLROOT%", lambda _: self.root, in_root(path), flags=re.IGNORECASE)


class Expected(Section):
    version: Text | None = None
    files: list[GuestPath] = []
    minimum_file_count: int | None = Field(None, ge=0)
    version_file: GuestPath | None = None
    smoke: list[Smoke] = []
    settings_file: GuestPath | list[GuestPath] | None = None
    running_process: str | None = None
    layouts: dict[Scope, Layout] = {}

    @property
    def settings_files(self) -> list[str]:
        """Each one as a full path, which may start with a placeholder."""
        named = self.settings_file or []
        return [in_root(path) for path in ([named] if isinstance(named, str) else named)]


def in_root(path: str) -> str:
    """Anchor a relative path at ``%INSTALLROOT%``."""
    path = path.replace("/", "\\")
    return path if re.match(r"%|[A-Za-z]:", path) else f"%INSTALLROOT%\\{path}"


class Detect(Section):
    kind: Literal["directory", "registry"]
    path: GuestPath | None = None
    pattern: str | None = None
    keys: list[GuestPath] = []
    value: str | None = None

    @model_validator(mode="after")
    def _need_a_place(self) -> "Detect":
        if not (self.keys if self.kind == "registry" else self.path):
            raise ValueError('a "registry" rule needs "keys", and a "directory" rule a "path"')
        return self


class Dependency(Section):
    url: str
    file: str
    arguments: list[str] = []
    success_exit_codes: list[int] = [0, 3010]
    detect: Detect | None = None
    present_when_path_exists: GuestPath | None = None

    @model_validator(mode="after")
    def _need_a_sign(self) -> "Dependency":
        if not self.places:
            raise ValueError('a runtime needs "detect" or "presentWhenPathExists"')
        return self

    @property
    def places(self) -> list[str]:
        """The folders and keys that it is known by."""
        detected = [self.detect.path, *self.detect.keys] if self.detect else []
        return [place for place in (self.present_when_path_exists, *detected) if place]


class Legacy(Section):
    installer_file_name: str | None = None
    version: str | None = None
    install_arguments: list[str] = []
    registration_key: str


class WinGet(Section):
    identifier: str
    release_url_template: str | None = None
    commands: list[str] = []


class ActionCache(Section):
    path: GuestPath
    built_by: Text
    first_line: Text
    """May hold ``{version}``."""


class ActionEffects(Section):
    """What a TigerSetup package's custom actions write, which its installer cannot tell."""

    markers: dict[str, GuestPath] = {}
    """By action: a file that each of its runs writes."""
    record: GuestPath | None = None
    """Gains a line from each action that completes."""
    cache: ActionCache | None = None
    failure_exit_code: int | None = None
    """Of the optional post-install action, which must fail."""

    @property
    def files(self) -> list[str]:
        named = (*self.markers.values(), self.record, self.cache.path if self.cache else None)
        return [file for file in named if file]


class Switches(Section):
    """Each replaces what the lab knows of the installer's technology."""

    silent: list[str] | None = None
    machine: list[str] | None = None
    user: list[str] | None = None
    folder: list[str] | None = None
    log: list[str] | None = None
    uninstall: list[str] | None = None

    @model_validator(mode="after")
    def _need_a_placeholder(self) -> "Switches":
        for name, switch in (("folder", self.folder), ("log", self.log)):
            if switch and not any("{path}" in word for word in switch):
                raise ValueError(f"the {name} switch needs {{path}} where the path goes")
        return self


class Prerequisite(Section):
    path: GuestPath
    """On the host, relative to this file."""
    arguments: list[str] | None = None
    """Its whole command line; by default its technology's silent switches."""


class Answer(Section):
    text: Text
    """A part of the dialog's title or text, in any case."""
    press: Text


class Setup(Section):
    arguments: list[str] = []
    switches: Switches = Field(default_factory=Switches)
    prerequisites: list[Prerequisite] = []
    answers: list[Answer] = []
    success_exit_codes: list[int] = Field([0, 3010, 1641], min_length=1)
    timeout_minutes: float = Field(10, gt=0, allow_inf_nan=False)

    @property
    def replies(self) -> list[Reply]:
        return [Reply(text=answer.text, press=answer.press) for answer in self.answers]


class Acceptance(Section):
    code: Text
    subject: GuestPath = "*"
    """A pattern, which also covers all below what it matches."""
    subjects: list[str] | None = Field(None, min_length=1)
    """In place of `subject`: exactly these."""
    rows: list[Text] | None = Field(None, min_length=1)
    reason: Text

    @property
    def has_reason(self) -> bool:
        return bool(self.reason.strip(". \t\N{HORIZONTAL ELLIPSIS}"))

    @model_validator(mode="after")
    def _need_one_kind_of_subject(self) -> "Acceptance":
        if self.subjects and self.subject != "*":
            raise ValueError('an entry has "subject" or "subjects"; make two entries of it')
        return self

    @model_serializer(mode="wrap")
    def _as_written(self, usual: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unused = "subject" if self.subjects else "subjects"
        return {key: value for key, value in usual(self).items() if value and key != unused}


class Matrix(Section):
    json_schema: str | None = Field(None, alias="$schema")
    schema_version: Literal[1] = 1
    package: str | None = None
    installer: Setup = Field(default_factory=Setup)
    expected: Expected = Field(default_factory=Expected)
    accept: list[Acceptance] = []
    dependencies: dict[str, Dependency] = {}
    legacy: Legacy | None = None
    winget: WinGet | None = None
    actions: ActionEffects | None = None
    _source: str | None = None

    @property
    def source(self) -> str | None:
        """The file that it was read from, for people."""
        return self._source

    @classmethod
    def read_from(cls, path: Path) -> "Matrix":
        matrix = cls.model_validate(json.loads(path.read_bytes(), object_pairs_hook=_once_each))
        matrix._source = str(path.absolute()).encode(errors="backslashreplace").decode()
        return matrix


def read_matrix(path: Path) -> Matrix:
    try:
        if path.stat().st_size > _LIMIT_BYTES:
            raise ValueError(f"it is larger than the limit of {_LIMIT_BYTES} bytes")
        return Matrix.read_from(path)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Give --lab-matrix the path of a {FILE_NAME}."
        ) from None
    except ValidationError as error:
        cause = explain(error)
    except json.JSONDecodeError as error:
        cause = (
            f"line {error.lineno}, column {error.colno}: {error.msg}. JSON has no comments and "
            "no trailing commas, and each backslash is written twice"
        )
    except UnicodeDecodeError:
        cause = "it is not Unicode text; save it as UTF-8"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise InputError(f"{path} is not a valid {FILE_NAME}: {cause}. Correct it and run again.")


def explain(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'at the top level'}: "
        + problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()[:5]
    )


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f'the key "{key}" is given twice; keep one')
        members[key] = value
    return members
