"""The manual, held to the product: its examples run, its links lead somewhere."""

import re

import pytest
from support import ROOT, run_rows

from tigersetup_lab.plugin import options

MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", text_of(page), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [ROOT / "README.md", *MANUAL], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_leads_to_every_page():
    index = ROOT / "docs/tigersetup/README.md"
    links = {
        (page.parent / link).resolve()
        for page in (ROOT / "README.md", index)
        for link in re.findall(r"\]\(([^)#]+)", prose(page))
    }
    assert [page.name for page in MANUAL if page.resolve() not in links] == []


def test_the_table_of_options_names_every_option(pytestconfig):
    table = text_of(ROOT / "docs/rows.md").split("## Options")[1].split("\n## ")[0]
    documented = set(re.findall(r"--lab[\w-]*", table))
    assert documented == set(
        re.findall(
            r"^  (--lab[\w-]*)",
            options.described(options.declared(pytestconfig.hook)),
            re.MULTILINE,
        )
    )


@pytest.mark.wine
def test_each_example_is_a_whole_file_of_rows_that_pass(tmp_path):
    examples = [
        example
        for page in MANUAL
        for example in re.findall(r"```python\n(.*?)```", text_of(page), re.DOTALL)
    ]
    assert all("\ndef test_" in example for example in examples)
    for number, example in enumerate(examples):
        (tmp_path / f"test_example_{number}.py").write_text(example, encoding="utf-8")
    outcome = run_rows(tmp_path, tmp_path)
    assert outcome.exit_code == 0
    assert set(outcome.statuses.values()) == {"PASS"}
