"""The guest's half of the presence rows, through the entry script and the double's desktop."""

import pytest
from feature_catalogue import under
from support import makensis

from tigersetup_lab import WIN11, WriteFile, WriteValue
from tigersetup_lab.evidence.base import Upload
from tigersetup_lab.labs.contract import Lease, Policy
from tigersetup_lab.labs.jobs import Job, Observations
from tigersetup_lab.labs.tigerwinlab.lab import TigerWinLab
from tigersetup_lab.suite.self_installer.start_menu_probes import OpenDocument

pytestmark = [pytest.mark.wine, pytest.mark.slow]

PICKER = r"""
    Unicode true
    Name "Select an app"
    LicenseText "Select an app to open this file" "Just once"
    LicenseForceSelection checkbox "Notepad"
    AutoCloseWindow true
    InstallDir "C:\Chosen"
    Page license
    Page instfiles
    Section
        Exec 'notepad.exe C:\Help.md'
    SectionEnd
"""


def test_a_whole_row_fails_only_on_what_wine_lacks(wine_double):
    """Wine has no icons by file type, no viewer for either help, and a `where` that is a stub."""
    outcome = wine_double.run_rows(
        "rows/self_installer", "--lab-package=standin-self", "--lab-rows=self-user-nopath"
    )

    lacking = "presence.icon.help shell.resolves help.pdf.opens help.markdown.opens"
    assert outcome.codes("self-user-nopath") <= under("desktop", f"{lacking} help.markdown.direct")
    assert outcome.codes("self-user-nopath", "PASS") >= {
        *under("desktop.shell", "help colour owner version help.command exit"),
        *under("self", "install.shortcut uninstall.absent uninstall.loader.clean"),
    }


def test_upstream_a_document_opens_directly_or_through_an_unlisted_picker(wine_double, tmp_path):
    picker = Upload(makensis(tmp_path, "OpenWith.exe", PICKER), r"C:\OpenWith.exe")
    classes = r"HKLM\Software\Classes"
    seeds = [
        WriteValue(key=rf"{classes}\.txt", value="", data="txtfile"),
        WriteValue(key=rf"{classes}\.md", value="", data="Unknown.md", uploads=(picker,)),
        WriteValue(
            key=rf"{classes}\Unknown.md\shell\open\command", value="", data=picker.destination
        ),
        *(WriteFile(path=rf"C:\Help.{kind}", text="# Help") for kind in ("txt", "md")),
    ]
    direct, picked = (
        OpenDocument(path=rf"C:\Help.{kind}", title=f"Help.{kind}", viewer="Notepad")
        for kind in ("txt", "md")
    )
    probes, lab = [*seeds, direct, picked], TigerWinLab()
    lab.open_session("picker")
    run = lab.run(Job("open", probes), Lease("picker", WIN11, Policy.ISOLATED), tmp_path)
    lab.close()

    seen = Observations(probes, run.document.result.answers)
    assert (seen[direct].title, seen[direct].asked_for_app) == ("Help.txt - Notepad", False)
    assert (seen[picked].title, seen[picked].asked_for_app) == ("Help.md - Notepad", True)
