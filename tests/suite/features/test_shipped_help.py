import pytest
from support import commit_all

from tigersetup_lab.suite.self_installer.checkout import committed
from tigersetup_lab.suite.self_installer.help_checks import (
    crlf_only,
    pdf_title,
    rendered_from,
    same_as_source,
)

HELP = b"# Help\r\n\r\nRun it.\r\n"


@pytest.fixture
def product(tmp_path):
    """A folder below the top of a checkout. The last commit changed its help."""
    source = tmp_path / "product" / "docs" / "Help.md"
    source.parent.mkdir(parents=True)
    (tmp_path / "product" / ".gitattributes").write_text("docs/Help.md text eol=crlf\n")
    for text in (b"# Old\n", HELP):
        source.write_bytes(text)
        commit_all(tmp_path)
    source.write_bytes(b"what an editor wrote last\r\n")
    return tmp_path / "product"


@pytest.mark.parametrize(
    ("shipped", "endings", "source"),
    [
        pytest.param(HELP, "PASS", "PASS", id="the commit"),
        pytest.param(HELP.replace(b"\r", b""), "FAIL", "FAIL", id="LF only"),
        pytest.param(HELP.replace(b"\r", b"", 1), "FAIL", "FAIL", id="mixed"),
        pytest.param(HELP + b"\r", "FAIL", "FAIL", id="a lone CR"),
        pytest.param(b"# Help", "FAIL", "FAIL", id="no line break"),
        pytest.param(HELP.replace(b"Run", b"run"), "PASS", "FAIL", id="changed"),
        pytest.param(HELP + b"\r\n", "PASS", "FAIL", id="longer"),
        pytest.param(b"\xef\xbb\xbf" + HELP, "PASS", "FAIL", id="byte order mark"),
        pytest.param(b"what an editor wrote last\r\n", "PASS", "FAIL", id="the working tree"),
    ],
)
def test_only_the_commits_own_bytes_pass(product, shipped, endings, source):
    checkout = committed(product, "docs/Help.md", "HEAD")
    assert crlf_only("help.crlf", shipped, "Help.md").status == endings
    assert same_as_source("help.source", shipped, checkout, "Help.md").status == source


def test_a_difference_is_located_in_the_named_commit(product):
    check = same_as_source("help.source", HELP, committed(product, "docs/Help.md", "HEAD~"), "x")
    assert check.found == r"line 1 to be '# Help\r\n', not '# Old\r\n'"


@pytest.mark.parametrize(
    ("folder", "path", "revision"),
    [
        (".", "docs/Help.md", "third"),
        (".", "docs/Help.md", "--all"),
        (".", "docs/Other.md", "HEAD"),
        ("nowhere", "docs/Help.md", "HEAD"),
    ],
)
def test_a_source_that_git_cannot_give_fails_with_the_remedy(product, folder, path, revision):
    check = same_as_source("help.source", HELP, committed(product / folder, path, revision), "x")
    assert check.status == "FAIL"
    assert "--lab-source-commit" in check.message


def pdf(title):
    bookmark = b"14 0 obj <</Title (Help.md)>> endobj\n"
    return b"%PDF-1.4\n4 0 obj <<" + title + b">> endobj\n" + bookmark + b"trailer <</Info 4 0 R>>"


@pytest.mark.parametrize(
    ("stored", "title"),
    [
        (b"/Title (Help.md)", "Help.md"),
        (rb"/Title(Help \(old\)\056md)", "Help (old).md"),
        (b"/Title <FEFF 017C 002E 006D 0064>", "ż.md"),
        (b"/Producer (Skia)", None),
    ],
)
def test_the_title_is_the_documents_and_not_a_bookmarks(stored, title):
    assert pdf_title(pdf(stored)) == title
    check = rendered_from("help.rendered", pdf(stored), "Help.md", "Help.pdf")
    assert check.status == ("PASS" if title == "Help.md" else "FAIL")
