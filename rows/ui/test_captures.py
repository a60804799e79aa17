"""Pictures of every wizard page, in each language, scale and theme, for review by eye."""

import pytest

from tigersetup_lab import Conditions, Lifecycle, Package, Row, Trait, case
from tigersetup_lab.checks import wizard
from tigersetup_lab.checks.core import equal
from tigersetup_lab.errors import InputError
from tigersetup_lab.evidence.wizard import AnswerPages, EndWizard
from tigersetup_lab.installers.tigersetup.wizard import ME_ONLY
from tigersetup_lab.installers.wizards import start_wizard
from tigersetup_lab.labs.artifacts import file_name
from tigersetup_lab.plugin import options
from tigersetup_lab.suite.common.combinations import combinations
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    try:
        rows = combinations(options.given(metafunc.config, "combinations"))
    except InputError as error:
        raise pytest.Collector.CollectError(str(error)) from None
    metafunc.parametrize("asked", [case(*line, needs=[Trait.WIZARD]) for line in rows.items()])


def test_capture(row: Row, package: Package, lifecycle: Lifecycle, asked: Conditions) -> None:
    """Every page is photographed unobstructed, in the session that was asked for."""
    name, technology = file_name(package.installer.path.stem)[:41], package.installer.technology
    # A wizard that demands elevation would raise a prompt, which no capture can read.
    for_me = technology.wizard_asks_scope and Trait.USER_SCOPE in package.traits
    start = start_wizard(package, name=name, language=asked.language, elevated=not for_me)
    walk = AnswerPages(prefer=[ME_ONLY], decline_offers=True, must_stay_in_front=True)
    end = EndWizard(timeout_seconds=10)
    seen = Runtimes(lifecycle, Premise.BOTH).job("capture", start, walk, end, conditions=asked)

    kept = [file.path for file in row.record.steps[-1].artifacts]
    checks = [
        wizard.clear_desktop("desktop.precondition", seen[start]),
        equal(
            "session.scale",
            lambda: seen[start].session.scale_percent,
            asked.scale_percent,
            "the desktop's scale",
        ),
        wizard.completed(f"{name}.pages", seen[walk]),
        *wizard.unobstructed(f"{name}.unobstructed", seen[walk]),
        wizard.pictures_kept("screenshots.copied", seen[walk], kept),
    ]
    if asked.theme:
        checks.append(wizard.in_theme("session.theme", seen.environment.theme, asked.theme))
    if technology.language and (words := technology.wizard_words.get(asked.language or "")):
        checks.append(wizard.titled(f"{name}.language", seen[walk], words.title(package.name)))
    else:
        row.untested(f"that the wizard speaks {asked.language}; the pictures show whether it does")
    if row.add(checks, under="capture"):
        row.add(wizard.closed(f"{name}.exit", seen[end], lifecycle.successes), under="capture")
