"""The report, as Chromium and Firefox show it."""

import itertools
import json
from io import BytesIO

import browsers
import pytest
from PIL import Image, ImageStat
from saved_runs import added, failed, passed, png, ran, record, save, step, warned
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from support import eventually, run_rows

from tigersetup_lab.cli import main
from tigersetup_lab.results.record import Error, InstallerRecord, LabRecord, PackageRecord, Skip

MARKUP = "</pre></title>\"'><i id=injected>&amp;{{7*7}}\x1b[2J\x00\u202e"
AS_TEXT = "</pre></title>\"'><i id=injected>&amp;{{7*7}}\\x1b[2J\\x00\\u202e"
DESKTOP, PHONE = (1280, 720), (360, 740)
NO_SCRIPTS = """<meta http-equiv="Content-Security-Policy" content="script-src 'none'">"""
# A browser that loads the same address again keeps its scroll position.
_VISITS = itertools.count()

at_each_size = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
with_and_without_scripts = pytest.mark.parametrize("scripts", [True, False], ids=["js", "no-js"])


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with getattr(browsers, request.param)() as started:
        yield started


class Shown:
    def __init__(self, browser, file, size):
        self.browser, self.size = browser, size
        browsers.resize(browser, *size)
        browser.get(f"{file.as_uri()}?{next(_VISITS)}")

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def on_screen(self, selector):
        """Whether all of it can be seen without scrolling."""
        script = "let [e] = arguments; return [e.checkVisibility(), e.getBoundingClientRect()]"
        drawn, box = self.browser.execute_script(script, self.one(selector))
        fits = box["right"] <= self.size[0] + 1 and box["bottom"] <= self.size[1] + 1
        return drawn and fits and min(box["left"], box["top"]) >= -1

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()


@pytest.fixture
def show(browser):
    def open_report(folder, size=DESKTOP, *, scripts=True):
        file = folder / "report.html"
        assert file.exists() or main(["report", str(folder)]) == 0
        if not scripts:
            source, file = file.read_text("utf-8"), folder / "no-scripts.html"
            file.write_text(source.replace("<title>", f"{NO_SCRIPTS}<title>"), "utf-8")
        page = Shown(browser, file, size)
        assert bool(page.all(".scripted")) == scripts
        assert not page.all("link, [src]:not([src^='data:'])"), "It must work offline."
        return page

    return open_report


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    sizes = {"en-US-100": (500, 390), "en-US-200-dark": (1000, 780)}
    pages = {row: [f"lab/{row}/Setup-page-{n}.png" for n in (10, 2, 1, 3)] for row in sizes}
    files = {path: png(path, sizes[row]) for row in sizes for path in pages[row]} | {
        "uninstall-dialog.png": png("Sure?", (200, 90)),
        "changes.json": {"install": [added(rf"C:\App\{'long' * 60}.dll")]},
    }
    dialog = {"title": "App", "text": "Sure?", "buttons": [], "picture": "uninstall-dialog.png"}
    captures = [record(r, passed("x"), family="ui", steps=[step("w", *pages[r])]) for r in sizes]
    captures[1].simulated = ["the theme"]
    return save(
        tmp_path_factory.mktemp("run"),
        record("first", warned("converge.choice")),
        record(
            "clean",
            failed("dialog", "Sure?").advised("nsis").under("uninstall"),
            changes="changes.json",
            steps=[step("install"), step("uninstall", dialog["picture"], at=2, document="u.json")],
            evidence={"uninstall": [ran("uninstall", "remove.exe /S", dialog=dialog)]},
        ),
        record("M9", family="matrix", skip=Skip(reason="the lab lacks WinGet", lacking="lab")),
        *(record(f"W{n}", passed("x"), family="matrix", baseline=f"B{n % 3}") for n in range(40)),
        *captures,
        files=files,
    )


@at_each_size
@with_and_without_scripts
def test_the_first_screen_says_what_is_wrong_how_grave_and_what_to_change(show, run, size, scripts):
    page = show(run, size, scripts=scripts)
    told = {
        "h1": "App 2.0 on Wine 8.0, not Windows",
        "header p": "1 error and 1 warning",
        ".finding h3": "ERROR The silent run stops at a dialog",
        ".finding .where": "In the step uninstall of the row clean",
        ".finding .remedy": "Give the question a silent answer",
        ".finding .remedy code": "/SD",
        ".finding img": "",
        ".finding .command": "remove.exe /S",
    }
    for selector, words in told.items():
        assert words in page.one(selector).text
        assert page.on_screen(selector), selector
    assert page.one(".accept button").is_displayed() == scripts
    page.one(".accept summary").click()
    assert json.loads(page.one(".accept pre").text)["code"] == "uninstall.dialog"


def test_an_error_comes_first_and_looks_graver_than_a_warning(show, run):
    error, warning = show(run).all(".columns .finding")
    assert warning.text.startswith("WARNING")

    def colourfulness(card):
        picture = Image.open(BytesIO(card.find_element(By.TAG_NAME, "h3").screenshot_as_png))
        return ImageStat.Stat(picture.convert("HSV")).mean[1]

    assert colourfulness(error) > 3 * colourfulness(warning)


@pytest.mark.parametrize("place", [".columns", "#row-clean"])
def test_the_accept_entry_is_copied_wherever_the_finding_shows(show, run, place):
    page = show(run)
    page.one(".chip[href='#row-clean']").click()
    button = page.one(f"{place} .FAIL .accept button")
    button.click()
    eventually(lambda: button.text == "Copied", 20)

    (editor := run / "editor.html").write_text("<textarea></textarea>")
    page.browser.get(editor.as_uri())
    page.one("textarea").send_keys(Keys.CONTROL, "v")
    pasted = json.loads(page.one("textarea").get_property("value"))
    assert pasted == {"code": "uninstall.dialog", "subjects": ["Sure?"], "reason": "..."}


@at_each_size
@with_and_without_scripts
def test_a_link_opens_its_row(show, run, size, scripts):
    page = show(run, size, scripts=scripts)
    assert not page.on_screen("#row-clean .finding h3")
    page.one(".finding .where a").click()
    assert page.on_screen("#row-clean .finding h3")


def test_the_first_row_is_three_keys_away(show, run):
    page = show(run)
    page.press(Keys.TAB, Keys.ENTER, Keys.TAB)
    assert page.browser.switch_to.active_element == page.one("#row-first > summary")


def test_pictures_have_their_real_size_and_a_simulated_theme_is_marked(show, run):
    plain, dark = show(run).all(".sheet")
    widths = [sheet.find_element(By.TAG_NAME, "img").size["width"] for sheet in (plain, dark)]
    assert widths == [500, 1000]
    assert ["simulated the theme" in sheet.text for sheet in (plain, dark)] == [False, True]


@at_each_size
def test_next_and_previous_turn_one_picture(show, run, size):
    page = show(run, size)
    page.one("a[href='#pictures']").click()

    def first_shown():
        shown = (n for n in (1, 2, 3, 10) if page.on_screen(f".sheet [alt='Setup-page-{n}.png']"))
        return next(shown)

    for way, number in (("1", 2), ("1", 3), ("-1", 2), ("-1", 1)):
        page.one(f".sheet button[value='{way}']").click()
        assert first_shown() == number


@at_each_size
def test_nothing_is_cut_off(show, run, size):
    page = show(run, size)
    page.browser.execute_script("for (let d of document.querySelectorAll('details')) d.open = true")
    assert page.one("html").get_property("scrollWidth") <= size[0]
    edges = "return arguments[0].map(chip => chip.getBoundingClientRect().right)"
    assert max(page.browser.execute_script(edges, page.all(".chip"))) <= size[0]


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_it_is_dark_where_the_reader_prefers_that(show, run, browser):
    def brightness(scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        screen = Image.open(BytesIO(browser.get_screenshot_as_png()))
        return ImageStat.Stat(screen.convert("L")).median[0]

    show(run)
    assert brightness("dark") < 50 < 220 < brightness("light")


def test_guest_text_stays_text(show, tmp_path):
    def said(place):
        return f"{place}{MARKUP}"

    dialog = {"title": said("title"), "text": said("dialog"), "buttons": [], "picture": ""}
    command = ran("c", said("line"), dialog=dialog, stdout=said("out"), stderr=said("err"))
    value = added(f"{said('key')}\\{said('name')}", "value", said("after"))
    installer = InstallerRecord(file=said("file"), technology="", version=MARKUP, sha256=MARKUP)
    remedy = f"`{said('remedy')}`"
    lab = LabRecord(name="wine", description=said("lab"), lacks=[said("lacks")])
    row = record(
        '"><i id=injected>',
        failed(said("code"), said("subject"), said("found")).model_copy(update={"remedy": remedy}),
        passed("x").model_copy(update={"message": said("message"), "accepted": said("reason")}),
        error=Error(message=said("error"), stack=[said("stack")]),
        family=said("family"),
        baseline=said("baseline"),
        lab=lab,
        package=PackageRecord(name=said("product"), installer=installer),
        untested=[said("untested")],
        changes="changes.json",
        steps=[step(said("step"), "a.log", said("artifact").replace("/", ""), document="d.json")],
        evidence={said("step"): [command]},
    )
    files = {
        "changes.json": {said("label"): [value, value | {"before": said("before")}]},
        "a.log": said("log").encode() + b"\xed\xa0\x80",
    }
    page = show(save(tmp_path, row, files=files))
    text = page.one(".lab").get_property("textContent")
    places = """title dialog line out err key name after file code subject found message reason
        error stack family baseline lab product untested step label log remedy lacks"""
    assert [place for place in places.split() if place + AS_TEXT not in text] == []
    assert r"\xed\xa0\x80" in text
    assert AS_TEXT in page.browser.title
    assert not page.all("#injected")


WARNING_ROW = """
from tigersetup_lab.checks.core import unproved

def test_doubt(row):
    row.add(unproved("It was not seen.").coded("doubt"))

def test_sound(row):
    row.check("sound", True, "It is so.")
"""


@pytest.mark.wine
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_a_users_own_report_shows_the_run_and_calls_a_warning_warn(browser, tmp_path):
    (tmp_path / "test_rows.py").write_text(WARNING_ROW)
    mine = tmp_path / "mine.html"
    run_rows(tmp_path, tmp_path / "test_rows.py", "-c", "pyproject.toml", f"--html={mine}")
    page = Shown(browser, mine, DESKTOP)
    assert page.one(".lab .verdict").text == "WARN"
    assert sorted(filter(None, (c.text for c in page.all(".col-result")))) == ["Passed", "WARN"]
