"""The wizard row of ``check``: it answers wizards that it has never seen, and blames fairly."""

import pytest
from small_installers import findings, inno, nsis, program, write_matrix
from support import check

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

SCRIBBLE = r"""
SetShellVarContext current
CreateDirectory "$APPDATA\App"
WriteINIStr "$APPDATA\App\state.ini" App Started yes
MessageBox MB_OK "The application itself"
"""
BOX = '${NSD_CreateCheckbox} 0 0 100% 12u "I agree"\nPop $1'


def modern(*pages, language="English", before="", after=""):
    inserted = (f"!insertmacro {macro}" for macro in (*pages, f"MUI_LANGUAGE {language}"))
    return "\n".join(["Name App", "!include MUI2.nsh", before, *inserted, after])


def run(folder, installer):
    return check(folder, installer, "--lab-rows=wizard")


def pages(outcome, step="wizard"):
    """Return each page that the driver recorded; one that it paused on is listed once."""
    answers = outcome.record("wizard")["evidence"][step]
    walks = (answer["value"] for answer in answers if answer["kind"] == "wizard.answer")
    return list({page["number"]: page for walk in walks for page in walk["pages"]}.values())


def chosen(outcome):
    return {c["label"]: c["checked"] for page in pages(outcome) for c in page["chosen"]}


def assert_passes(outcome):
    assert outcome.statuses == {"wizard": "PASS"}
    assert "wizard.converge.extra" in outcome.codes("wizard", "PASS")
    kept = {path.name for path in outcome.folder.glob("lab/wizard/*/wizard-page-*.png")}
    assert kept == {page["picture"] for page in pages(outcome)}


def test_a_german_wizard_with_a_licence_and_a_run_box(tmp_path):
    program(tmp_path, "real.exe", SCRIBBLE)
    (tmp_path / "terms.txt").write_text("Terms")
    head = modern(
        "MUI_PAGE_WELCOME",
        "MUI_PAGE_LICENSE terms.txt",
        "MUI_PAGE_LICENSE terms.txt",
        "MUI_PAGE_INSTFILES",
        "MUI_PAGE_FINISH",
        language="German",
        before="!define MUI_LICENSEPAGE_RADIOBUTTONS\n"
        '!define MUI_FINISHPAGE_RUN "$INSTDIR\\real.exe"',
        after='Function .onInstSuccess\nWriteINIStr "$INSTDIR\\done.ini" App Done yes\nFunctionEnd',
    )
    outcome = run(tmp_path, nsis(tmp_path, head=head, install="File real.exe"))
    assert_passes(outcome)
    assert "cancel.cancel.left" in outcome.codes("wizard", "PASS")
    assert list(chosen(outcome).values()) == [True, False]
    assert len([page for page in pages(outcome) if page["answered"]]) == 4


def test_a_wizard_that_writes_before_install_is_pressed(tmp_path):
    head = r"""
    Page components "" "" Leave
    Page directory
    Page instfiles
    Function Leave
      WriteRegStr HKLM Software\App Started yes
    FunctionEnd
    """
    installer = nsis(tmp_path, head=head, install=r"WriteRegStr HKLM Software\App Started yes")
    assert findings(run(tmp_path, installer)) == {
        r"cancel.left  HKLM\Software\Wow6432Node\App": {"wizard"}
    }


def test_a_shortcut_that_only_the_wizard_makes(tmp_path):
    head = r"""
    Page directory "" "" Leave
    Page instfiles
    Function Leave
      CreateShortcut "$DESKTOP\App.lnk" "$INSTDIR\app.exe"
    FunctionEnd
    """
    outcome = run(tmp_path, nsis(tmp_path, head=head))
    assert findings(outcome) == {r"converge.extra  %USERPROFILE%\Desktop\App.lnk": {"wizard"}}
    assert "Give a silent install the wizard's defaults" in outcome.output


@slow
def test_the_stock_pages_of_nsis_with_a_console_over_the_progress_page(tmp_path):
    before = r"""
    !define MULTIUSER_EXECUTIONLEVEL Highest
    !define MULTIUSER_MUI
    !define MULTIUSER_INSTALLMODE_COMMANDLINE
    !define MULTIUSER_INSTALLMODE_INSTDIR App
    !include MultiUser.nsh
    !define MUI_FINISHPAGE_NOAUTOCLOSE
    !define MUI_FINISHPAGE_SHOWREADME ""
    !define MUI_FINISHPAGE_SHOWREADME_FUNCTION OnDesktop
    Var Group
    """
    after = r"""
    Function .onInit
      !insertmacro MULTIUSER_INIT
    FunctionEnd
    Function OnDesktop
      CreateShortcut "$DESKTOP\App.lnk" "$INSTDIR\app.exe"
    FunctionEnd
    """
    stock = "WELCOME", "COMPONENTS", "DIRECTORY", "STARTMENU App $Group", "INSTFILES", "FINISH"
    macros = [f"MUI_PAGE_{page}" for page in stock]
    head = modern(macros[0], "MULTIUSER_PAGE_INSTALLMODE", *macros[1:], before=before, after=after)
    outcome = run(tmp_path, nsis(tmp_path, head=head, install='ExecWait "ping -n 4 localhost"'))
    assert_passes(outcome)
    assert len(pages(outcome)) >= 7


def test_a_wizard_starts_in_its_own_folder_and_keeps_its_desktop_shortcut(tmp_path):
    before = """
    !define MUI_FINISHPAGE_RUN "notepad.exe"
    !define MUI_FINISHPAGE_SHOWREADME ""
    !define MUI_FINISHPAGE_SHOWREADME_TEXT "Create desktop shortcut"
    !define MUI_FINISHPAGE_SHOWREADME_FUNCTION OnDesktop
    """
    after = r"""
    Function OnDesktop
      CreateShortcut "$DESKTOP\App.lnk" "$INSTDIR\app.exe"
    FunctionEnd
    """
    head = modern("MUI_PAGE_INSTFILES", "MUI_PAGE_FINISH", before=before, after=after)
    here = "IfFileExists $EXEFILE +2\nQuit"
    installer = nsis(tmp_path, head=head, first=here, install="IfSilent 0 +2\nCall OnDesktop")
    outcome = run(tmp_path, installer)
    assert_passes(outcome)
    assert chosen(outcome) == {"Run App": False}


@slow
@pytest.mark.parametrize(("failure", "code"), [("Quit", "exit"), ("Abort", "pages")])
def test_a_wizard_that_fails_where_the_silent_install_works(tmp_path, failure, code):
    installer = nsis(tmp_path, head="Page instfiles", install=f"IfSilent +2\n{failure}")
    assert run(tmp_path, installer).codes("wizard") == {f"wizard.{code}"}


@slow
def test_a_failure_code_after_a_whole_install_is_only_a_warning(tmp_path):
    installer = nsis(tmp_path, head="Page instfiles", install="IfSilent +2\nSetErrorLevel 2")
    outcome = run(tmp_path, installer)
    assert outcome.statuses == {"wizard": "WARN"}
    assert outcome.codes("wizard", "WARN") == {"wizard.exit"}


@slow
def test_an_installer_with_no_wizard_is_skipped(tmp_path):
    outcome = run(tmp_path, nsis(tmp_path, head="SilentInstall silent"))
    assert outcome.record("wizard")["skip"]["reason"] == "the installer shows no wizard"


def refusing(folder, control, unless=""):
    head = f"""
    !include nsDialogs.nsh
    Page custom Show Leave
    Page instfiles
    Function Show
      nsDialogs::Create 1018
      {control}
      nsDialogs::Show
    FunctionEnd
    Function Leave
      {unless}
      MessageBox MB_OK "Enter a serial number"
      Abort
    FunctionEnd
    """
    return run(folder, nsis(folder, head=head))


@slow
@pytest.mark.parametrize("control", ["", "${NSD_CreateDirRequest} 0 0 100% 12u $INSTDIR", BOX])
def test_a_page_that_cannot_be_left_fails_with_its_message(tmp_path, control):
    outcome = refusing(tmp_path, control)
    assert outcome.codes("wizard") == {"wizard.pages"}
    assert "Enter a serial number" in outcome.checks("wizard", "FAIL")[0]["message"]


@slow
def test_a_box_that_is_asked_for_only_after_next_is_ticked(tmp_path):
    outcome = refusing(tmp_path, BOX, unless="${NSD_GetState} $1 $0\nIntCmp $0 0 +2\nReturn")
    assert_passes(outcome)
    assert chosen(outcome) == {"I agree": True}


@slow
def test_a_page_that_wants_a_serial_number_is_skipped_with_what_it_showed(tmp_path):
    outcome = refusing(tmp_path, '${NSD_CreateText} 0 0 100% 12u ""')
    reason = outcome.record("wizard")["skip"]["reason"]
    assert "a page that did not change" in reason
    assert "Enter a serial number" in reason


@slow
def test_a_difference_after_a_question_is_only_a_warning(tmp_path):
    ask = (
        'MessageBox MB_YESNO "Add the extras?" /SD IDNO IDNO +2\nCreateDirectory "$INSTDIR\\extras"'
    )
    outcome = run(tmp_path, nsis(tmp_path, head="Page instfiles", install=ask))
    assert outcome.statuses == {"wizard": "WARN"}
    assert "Add the extras?" in outcome.checks("wizard", "WARN")[0]["message"]


@slow
def test_a_one_click_wizard_that_starts_the_program_unasked(tmp_path):
    program(tmp_path, "real.exe", SCRIBBLE)
    start = 'File real.exe\nIfSilent +3\nSleep 1500\nExec "$INSTDIR\\real.exe"'
    outcome = run(
        tmp_path, nsis(tmp_path, head="Page instfiles\nAutoCloseWindow true", install=start)
    )
    assert_passes(outcome)
    assert "starts the program unasked" in outcome.record("wizard")["untested"][0]


@slow
def test_a_remembered_language_and_an_offer_to_restart(tmp_path):
    remember = "\n".join(
        f"!define MUI_LANGDLL_REGISTRY_{part}"
        for part in ("ROOT HKCU", r'KEY "Software\Vendor\App"', 'VALUENAME "Installer Language"')
    )
    head = modern(
        "MUI_PAGE_INSTFILES",
        "MUI_PAGE_FINISH",
        before=remember,
        after="!insertmacro MUI_LANGUAGE Polish\nFunction .onInit\n"
        "!insertmacro MUI_LANGDLL_DISPLAY\nFunctionEnd",
    )
    outcome = run(tmp_path, nsis(tmp_path, head=head, install="SetRebootFlag true"))
    assert_passes(outcome)
    assert chosen(outcome) == {"I want to manually reboot later": True}


@slow
def test_a_scope_page_whose_default_is_not_the_silent_one(tmp_path):
    head = r"""
    !include FileFunc.nsh
    Page directory
    Page instfiles
    Function .onInit
      ${GetParameters} $0
      ${IfNot} ${Silent}
      ${AndIf} $0 != "/AllUsers"
        StrCpy $INSTDIR "$LOCALAPPDATA\Programs\App"
      ${EndIf}
    FunctionEnd
    """
    outcome = run(tmp_path, nsis(tmp_path, head=head))
    assert outcome.statuses == {"wizard": "PASS"}
    assert "wizard-machine.converge.extra" in outcome.codes("wizard", "PASS")


@slow
@pytest.mark.parametrize(("waits", "scope_by"), [("nowait", "dialog"), ("", "commandline")])
def test_inno_setup_with_a_licence_and_a_run_box(tmp_path, waits, scope_by):
    installer = inno(
        tmp_path,
        scope_by=scope_by,
        setup="LicenseFile=manual.txt",
        sections="[Tasks]\nName: desktopicon; Description: Desktop icon; Flags: unchecked\n"
        '[Run]\nFilename: "{sys}\\notepad.exe"; Description: Launch App; '
        f"Flags: postinstall skipifsilent {waits}\n"
        'Filename: "{sys}\\notepad.exe"; Description: View notes; '
        "Flags: postinstall skipifsilent unchecked",
    )
    outcome = run(tmp_path, installer)
    assert_passes(outcome)
    assert chosen(outcome) == {"I accept the agreement": True, "Launch App": False}
    assert outcome.record("wizard")["evidence"]["wizard"][-1]["value"]["launched"] == []


@slow
def test_inno_setup_with_a_password_is_not_blamed(tmp_path):
    write_matrix(tmp_path, installer={"switches": {"silent": ["/VERYSILENT", "/PASSWORD=sesame"]}})
    outcome = run(tmp_path, inno(tmp_path, setup="Password=sesame"))
    assert "cannot answer this wizard" in outcome.record("wizard")["skip"]["reason"]
