"""From the settings to a package: the one that was named, or else a fitting sample."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from ..capabilities import Trait
from ..errors import InputError
from ..installers import samples
from ..installers.manifests import refuse_incomplete
from ..installers.matrix import FILE_NAME, Matrix, Switches, explain, read_matrix
from ..installers.package import Package, open_installer, prerequisite
from ..installers.previous import require_older
from ..installers.technologies import TIGERSETUP
from ..locations import PACKAGES
from .choose_matrix import matrix_near, refuse_foreign
from .secret_arguments import words_of
from .settings import Settings


class Packages:
    def __init__(self, settings: Settings, announce: Callable[[str], None]) -> None:
        self._settings, self._announce = settings, announce
        self._samples: dict[Path, Package] = {}

    @cached_property
    def named(self) -> Package | None:
        settings = self._settings
        if settings.package:
            return self._load(_package_folder(settings.package))
        if settings.installer:
            return self._load(None)
        if stray := next((o for o in ("previous", "matrix") if getattr(settings, o)), None):
            raise InputError(
                f"--lab-{stray} was given without the installer to test. Add --lab-installer."
            )
        return None

    def for_row(self, traits: Iterable[Trait], family: str = "") -> Package:
        """Return the named package, or the first sample with these traits, or else the first."""
        if self.named:
            return self.named
        wanted = set(traits)
        fitting = (sample for sample in self._each_sample(family) if wanted <= sample.traits)
        return next(fitting, None) or next(self._each_sample(family))

    def _each_sample(self, family: str) -> Iterator[Package]:
        """Yield the samples that were made for this family first, loading none before its turn."""

        def rank(recipe: Path) -> tuple[bool, int, Path]:
            stated = tomllib.loads(recipe.read_text(encoding="utf-8"))
            return family not in stated.get("families", ()), stated.get("rank", 100), recipe

        for recipe in sorted(PACKAGES.glob(f"*/{samples.RECIPE}"), key=rank):
            if recipe not in self._samples:
                self._samples[recipe] = self._load(recipe.parent)
            yield self._samples[recipe]

    def _load(self, folder: Path | None) -> Package:
        settings = self._settings
        if folder and not settings.installer:
            settings = self._with_built(folder)
        assert settings.installer
        matrix_file = settings.matrix or (
            folder / FILE_NAME if folder else matrix_near(settings.installer, self._announce)
        )
        given = matrix_file and (settings.matrix or matrix_file.exists())
        matrix = read_matrix(matrix_file) if matrix_file and given else Matrix()
        matrix = _with_options(matrix, settings)
        switches = matrix.installer.switches
        needed = [
            *(
                ((matrix_file or Path()).parent / p.path.replace("\\", "/"), p.arguments)
                for p in matrix.installer.prerequisites
            ),
            *map(_prerequisite_option, settings.prerequisite),
        ]
        for option in ("legacy", "manifests", "builder"):
            if (path := getattr(settings, option)) and not path.exists():
                raise InputError(f"--lab-{option} names {path}, which does not exist. Correct it.")
        if settings.manifests:
            refuse_incomplete(settings.manifests)
        installer = open_installer(settings.installer, switches)
        if not (settings.matrix or folder):
            refuse_foreign(matrix, installer)
        previous = open_installer(settings.previous, switches) if settings.previous else None
        if previous:
            require_older(previous, installer)
        package = Package(
            installer=installer,
            matrix=matrix,
            previous=previous,
            prerequisites=[prerequisite(n, *each) for n, each in enumerate(needed, start=1)],
            legacy=settings.legacy,
            manifests=settings.manifests,
            builder=settings.builder or _built_here(),
            sample=folder.name if folder and not self._settings.installer else None,
        )
        if not package.builder or package.installer.technology.kind != TIGERSETUP.kind:
            return package
        from ..installers.tigersetup.package import TigerSetup

        return TigerSetup.of(package)

    def _with_built(self, folder: Path) -> Settings:
        settings = self._settings
        if not (folder / samples.RECIPE).exists():
            raise InputError(f"{folder} has no sources to build. Add --lab-installer.")
        built = samples.build(folder, self._announce)
        *older, newest = built.installers
        return replace(
            settings,
            installer=newest,
            previous=settings.previous or (older[-1] if older else None),
            legacy=settings.legacy or built.legacy,
            manifests=settings.manifests or built.manifests,
            builder=settings.builder or built.builder,
        )


def _built_here() -> Path | None:
    """In TigerSetup's own checkout, the builder is where Cargo leaves it."""
    builder = Path("target/x86_64-pc-windows-msvc/release/tiger-setup.exe").absolute()
    return builder if os.name == "nt" and builder.is_file() else None


def _package_folder(name: str) -> Path:
    homes = (Path("packages").absolute(), PACKAGES)
    if folder := next((home / name for home in homes if (home / name).is_dir()), None):
        return folder
    known = sorted({file.parent.name for home in homes for file in home.glob(f"*/{FILE_NAME}")})
    raise InputError(f"There is no packages/{name}. The packages are {', '.join(known)}.")


def _with_options(matrix: Matrix, settings: Settings) -> Matrix:
    given = matrix.installer.switches.model_dump(exclude_none=True)
    for option in settings.switch:
        name, _, words = option.partition("=")
        given[name] = words_of(words)
    try:
        matrix.installer.switches = Switches.model_validate(given)
    except ValidationError as error:
        raise InputError(
            f"--lab-switch takes NAME=SWITCHES, as in silent=/quiet; {explain(error)}."
        ) from None
    matrix.installer.arguments += settings.argument
    return matrix


def _prerequisite_option(text: str) -> tuple[Path, list[str] | None]:
    """Split ``Runtime Setup.exe /quiet`` after the file's extension."""
    match = re.fullmatch(r"(.*?\.(?:exe|msi))\s+(.+)", text, re.IGNORECASE)
    return (Path(match[1]), words_of(match[2])) if match else (Path(text), None)
