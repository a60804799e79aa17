"""From the settings to a package: the one that was named, or else a fitting sample."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from pydantic import ValidationError

from ..capabilities import PackageTrait
from ..errors import InputError
from ..installers import samples
from ..installers.matrix import FILE_NAME, Matrix, Switches, explain, read_matrix
from ..installers.opening import open_installer, prerequisite
from ..installers.package import Package
from ..installers.previous import require_older
from ..installers.technology import Technology
from ..locations import PACKAGES
from ..option import flag
from .choose_matrix import matrix_near, matrix_of_package, refuse_foreign
from .secret_arguments import words_of
from .settings import Settings


class Packages:
    def __init__(
        self,
        settings: Settings,
        announce: Callable[[str], None],
        technologies: Sequence[Technology] = (),
    ) -> None:
        self._settings, self._announce, self._technologies = settings, announce, technologies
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

    def for_row(self, traits: Iterable[PackageTrait], family: str = "") -> Package:
        """Return the named package, or the first sample with these traits, or else the first."""
        if self.named:
            return self.named
        wanted = set(traits)
        fitting = (
            sample for sample in self._each_sample(family) if all(t.held_by(sample) for t in wanted)
        )
        return next(fitting, None) or next(self._each_sample(family))

    def _each_sample(self, family: str) -> Iterator[Package]:
        """Yield the samples that were made for this family first, loading none before its turn."""
        for recipe in _recipes(family):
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
        package = self._assemble(settings, folder, matrix_file)
        # Only the opened installer can tell the product's name.
        if not matrix_file and (own := matrix_of_package(package)):
            return self._assemble(replace(settings, matrix=own), folder, own)
        return package

    def _assemble(
        self, settings: Settings, folder: Path | None, matrix_file: Path | None
    ) -> Package:
        assert settings.installer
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
        inputs, known = _inputs(settings), self._technologies
        installer = open_installer(settings.installer, switches, known)
        if not (settings.matrix or folder):
            refuse_foreign(matrix, installer)
        previous = open_installer(settings.previous, switches, known) if settings.previous else None
        if previous:
            require_older(previous, installer)
        package = Package(
            installer=installer,
            matrix=matrix,
            previous=previous,
            prerequisites=[prerequisite(n, *each, known) for n, each in enumerate(needed, start=1)],
            inputs=inputs,
            sample=folder.name if folder and not self._settings.installer else None,
        )
        return installer.technology.extend(package)

    def _with_built(self, folder: Path) -> Settings:
        settings = self._settings
        if not (folder / samples.RECIPE).exists():
            raise InputError(f"{folder} has no sources to build. Add --lab-installer.")
        built = samples.build(folder, self._announce, [o.name for o in settings.package_options])
        *older, newest = built.installers
        return replace(
            settings,
            installer=newest,
            previous=settings.previous or (older[-1] if older else None),
            further={
                **settings.further,
                **{n: settings.further[n] or p for n, p in built.inputs.items()},
            },
        )


@cache
def _recipes(family: str) -> list[Path]:
    def rank(recipe: Path) -> tuple[bool, int, Path]:
        stated = tomllib.loads(recipe.read_text(encoding="utf-8"))
        return family not in stated.get("families", ()), stated.get("rank", 100), recipe

    return sorted(PACKAGES.glob(f"*/{samples.RECIPE}"), key=rank)


def _inputs(settings: Settings) -> dict[str, Path]:
    inputs = {}
    for option in settings.package_options:
        if path := settings.further[option.name]:
            if not path.exists():
                raise InputError(
                    f"{flag(option.name)} names {path}, which does not exist. Correct it."
                )
            inputs[option.name] = option.convert(path)
    return inputs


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
