"""The report, as a browser shows it."""

import shutil
from io import BytesIO

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import sync_playwright
from saved_runs import SHA256, added, failed, passed, png, record, save, step, warned
from support import run_rows

from tigersetup_lab.cli import main
from tigersetup_lab.results.record import Error, InstallerRecord, LabRecord, PackageRecord, Skip

MARKUP = "</pre></title>\"'><i id=injected>&amp;{{7*7}}\x1b[2J\x00\u202e"
AS_TEXT = "</pre></title>\"'><i id=injected>&amp;{{7*7}}\\x1b[2J\\x00\\u202e"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def show(browser):
    """Open a folder's report. It may ask for no other file, and no script may fail."""
    pages, trouble = [], []

    def open_report(folder, width=1280, **options):
        assert main(["report", str(folder)]) == 0
        address = (folder / "report.html").as_uri()
        page = browser.new_page(viewport={"width": width, "height": 720}, offline=True, **options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda asked: asked.url == address or trouble.append(asked.url))
        page.goto(address)
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert not trouble


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    captures = {
        combination: [f"lab/{combination}/Setup-page-{number}.png" for number in (10, 2, 1)]
        for combination in ("en-US-100", "pl-PL-150")
    }
    leftover = failed("leftover.file", rf"C:\App\{'long' * 60}.dll", "a stale file")
    files = {path: png(path) for paths in captures.values() for path in paths} | {
        "dialog.png": png("Are you sure?"),
        "uninstall.log": b"first\nthe last line",
        "changes.json": {"uninstall": [added(r"C:\App\stale.dll")]},
    }
    return save(
        tmp_path_factory.mktemp("run"),
        record("first", failed("exit")),
        record(
            "clean",
            passed("install.exit"),
            warned("install.version"),
            leftover.under("uninstall"),
            changes="changes.json",
            steps=[step("install"), step("uninstall", "dialog.png", "uninstall.log", at=2)],
        ),
        record("M5a", warned("lab.simulated"), family="matrix", simulated=["a power cut"]),
        record("M9", family="matrix", skip=Skip(reason="the lab lacks WinGet", lacking="lab")),
        record("W1", passed("exit"), family="matrix", baseline="TigerWinLab-Win10-Clean"),
        *(record(c, passed("x"), family="ui", steps=[step("w", *p)]) for c, p in captures.items()),
        files=files,
    )


@pytest.mark.parametrize("scripts", [True, False])
def test_the_first_screen_tells_the_run(show, run, scripts):
    page = show(run, java_script_enabled=scripts)
    for words in ("FAIL", "Wine 8.0, not Windows", SHA256, "a power cut", "the lab lacks WinGet"):
        box = page.locator(".lab").get_by_text(words).first.bounding_box()
        assert 0 < box["y"] + box["height"] < 720, words
    grid = [line.locator("th, td").all_inner_texts() for line in page.locator(".grid tr").all()]
    assert [[" ".join(cell.split()) for cell in line] for line in grid] == [
        ["", "Win11-Clean", "Win10-Clean"],
        ["lifecycle", "first FAIL clean FAIL", ""],
        ["matrix", "M5a WARN M9 SKIP", "W1 PASS"],
        ["ui", "en-US-100 PASS pl-PL-150 PASS", ""],
    ]


def test_a_row_opens_from_the_grid_without_scripts(show, run):
    page = show(run, java_script_enabled=False)
    row = page.locator("#row-clean")
    assert not row.is_visible()
    page.click(".chip[href='#row-clean']")
    codes = row.locator(".finding h4 code").all_inner_texts()
    assert codes == ["uninstall.leftover.file", "install.version"]
    expected, found = (row.get_by_text(t).bounding_box() for t in ("nothing", "a stale file"))
    assert (expected["y"], expected["x"] < found["x"]) == (found["y"], True)
    first, second = (bar.bounding_box() for bar in row.locator(".track span").all())
    assert first["x"] + first["width"] == pytest.approx(second["x"], abs=1)
    uninstall = row.locator(".timeline li").nth(1)
    assert "+ stale.dll" in uninstall.inner_text()
    assert "the last line" in uninstall.inner_text()
    assert uninstall.locator("img").bounding_box()["x"] > 600


def test_the_contact_sheet_is_page_by_combination(show, run):
    page = show(run)
    lines = page.locator(".sheet tr").all()
    assert lines[0].locator("th").all_inner_texts() == ["Page 1", "Page 2", "Page 10"]
    for line, combination in zip(lines[1:], ("en-US-100", "pl-PL-150"), strict=True):
        links = [link.get_attribute("href") for link in line.locator("td a").all()]
        assert links == [f"lab/{combination}/Setup-page-{number}.png" for number in (1, 2, 10)]
    widths = page.locator(".sheet img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert widths == [500] * 6


@pytest.mark.parametrize(("scheme", "width"), [("light", 1920), ("dark", 360)])
def test_it_fits_the_screen_in_its_colours(show, run, scheme, width):
    page = show(run, width, color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    brightness = ImageStat.Stat(Image.open(BytesIO(page.screenshot())).convert("L")).median[0]
    assert brightness > 220 if scheme == "light" else brightness < 50


def test_guest_text_stays_text(show, tmp_path):
    def said(place):
        return f"{place}{MARKUP}"

    dialog = {"title": said("title"), "text": said("dialog"), "buttons": [], "picture": ""}
    command = {"name": "c", "session": "job", "end": "dialog", "dialog": dialog}
    command |= {"command_line": said("line"), "stdout": said("out"), "stderr": said("err")}
    value = added(f"{said('key')}\\{said('name')}", "value", said("after"))
    installer = InstallerRecord(file=said("file"), technology="", version=MARKUP, sha256=MARKUP)
    row = record(
        '"><i id=injected>',
        failed(said("code"), said("subject"), said("found")),
        passed("x").model_copy(update={"message": said("message"), "accepted": said("reason")}),
        error=Error(message=said("error"), stack=[said("stack")]),
        family=said("family"),
        baseline=said("baseline"),
        lab=LabRecord(name="wine", description=said("lab")),
        package=PackageRecord(name=said("product"), installer=installer),
        untested=[said("untested")],
        changes="changes.json",
        steps=[step(said("step"), "a.log", said("artifact").replace("/", ""), document="d.json")],
        evidence={said("step"): [{"kind": "commands.run", "value": command}]},
    )
    files = {
        "changes.json": {said("label"): [value, value | {"before": said("before")}]},
        "a.log": said("log").encode() + b"\xed\xa0\x80",
    }
    page = show(save(tmp_path, row, files=files))
    text = page.locator(".lab").text_content()
    places = """title dialog line out err key name after file code subject found message reason
        error stack family baseline lab product untested step label log"""
    assert [place for place in places.split() if place + AS_TEXT not in text] == []
    assert r"\xed\xa0\x80" in text
    assert AS_TEXT in page.title()
    assert page.locator("#injected").count() == 0


WARNING_ROW = """
from tigersetup_lab.checks.core import unproved

def test_doubt(row):
    row.add(unproved("It was not seen.").coded("doubt"))

def test_sound(row):
    row.check("sound", True, "It is so.")
"""


@pytest.mark.wine
def test_a_users_own_report_shows_the_run_and_calls_a_warning_warn(browser, tmp_path):
    (tmp_path / "test_rows.py").write_text(WARNING_ROW)
    mine = tmp_path / "mine.html"
    run_rows(tmp_path, tmp_path / "test_rows.py", "-c", "pyproject.toml", f"--html={mine}")
    page = browser.new_page()
    page.goto(mine.as_uri())
    assert page.locator(".lab .verdict").inner_text() == "WARN"
    assert sorted(page.locator(".col-result:visible").all_inner_texts()) == ["Passed", "WARN"]
    page.close()
