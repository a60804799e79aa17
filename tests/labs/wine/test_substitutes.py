"""Windows' programs and libraries: each works as on Windows, or its use is reported."""

import itertools

import pytest
from small_installers import program

from tigersetup_lab import ReadKey, Run
from tigersetup_lab.evidence.base import Upload
from tigersetup_lab.evidence.files import ReadShortcut
from tigersetup_lab.labs.wine import missing_features

pytestmark = pytest.mark.wine

NET = "the .NET Framework"
PROFILE = "Zoë Łukasz"
FIREWALL_RULES = (
    r"HKLM\System\CurrentControlSet\Services\SharedAccess\Parameters\FirewallPolicy\FirewallRules"
)
# $1 is the firewall's rules, and $2 a new rule.
FIREWALL_OBJECTS = """
System::Call 'ole32::CoCreateInstance(g "{E2B3C97F-6AE1-41AC-817A-F6F92166D7DD}", p 0, i 1, \
g "{98325047-C671-4174-8D81-DEFCD3F03186}", *p .r0)'
System::Call '$0->18(*p .r1)'
System::Call 'ole32::CoCreateInstance(g "{2C5BC43E-3369-4C33-AB0C-BE9469677AF4}", p 0, i 1, \
g "{AF230D27-BABA-4E42-ACED-F524F22CFCE2}", *p .r2)'
"""


@pytest.fixture
def run(ask):
    def command(line, *uploads, **conditions):
        probe = Run(name="command", verbatim=line, uploads=uploads, timeout_seconds=120)
        return ask(probe, **conditions)[probe]

    return command


@pytest.fixture
def run_nsis(run, tmp_path):
    numbers = itertools.count()

    def instructions(body, **conditions):
        built = program(tmp_path, f"steps{next(numbers)}.exe", body)
        return run(r"C:\steps.exe", Upload(built, r"C:\steps.exe"), **conditions)

    return instructions


@pytest.mark.parametrize(
    ("line", "exit_code", "lacked", "unseen"),
    [
        ("netsh advfirewall firewall add rule name=App", 1, [], []),
        ("netsh advfirewall import rules.wfw", 0, [], ["its firewall rules"]),
        ("netsh http add urlacl url=http://+:80/ user=Users", 0, [], ["its netsh commands"]),
        ("certutil -importpfx app.pfx", 0, [], ["its certificates"]),
        (r"C:\windows\syswow64\icacls absent /grant Everyone:F", 2, [], []),
        ("icacls . /restore lists.txt", 0, [], ["its icacls commands"]),
        ("net user service /add", 0, [], ["its net commands"]),
        ("schtasks /delete /f /tn Absent", 1, [], []),
        ("schtasks /create /s server /tn App", 0, [], ["its scheduled tasks"]),
        ("certutil -decode app.txt app.exe", 0, ["a working certutil.exe"], []),
        ("setx APP_HOME here", 0, ["a working setx.exe"], []),
        ("robocopy from to", 16, ["a working robocopy.exe"], []),
        ("findstr /s needle *.txt", 16, ["a working findstr.exe"], []),
        ('powershell -C "Stop-Process -Name app"', 0, ["PowerShell"], []),
        ('powershell -C "if (Get-Process app) { exit 0 } else { exit 1 }"', 1, ["PowerShell"], []),
        ("pnputil /add-driver app.inf", 0, ["a kernel driver"], []),
        (r"C:\windows\Microsoft.NET\Framework\v4.0.30319\InstallUtil app.exe", 0, [NET], []),
        ("cmd /c absent-tool", 9009, [], []),
        ("net session", 0, [], []),
        ("net start", 0, [], []),
        ("taskkill /f /im python.exe", 128, [], []),
    ],
)
def test_what_a_tool_leaves_undone_is_named(run, line, exit_code, lacked, unseen):
    outcome = run(line)
    assert (outcome.exit_code, outcome.lacked, outcome.unseen) == (exit_code, lacked, unseen)


def test_looking_net_up_lacks_nothing_but_hosting_it_does(run, run_nsis):
    looked = run(r'reg query "HKLM\Software\Microsoft\NET Framework Setup\NDP\v4\Full" /v Release')
    assert (looked.exit_code, looked.lacked) == (0, [])
    hosted = run_nsis("""
    System::Call 'mscoree::CorBindToRuntimeEx(w "v4.0.30319", p 0, i 0, \
g "{CB2F6723-AB3A-11D2-9C40-00C04FA30A3E}", g "{CB2F6722-AB3A-11D2-9C40-00C04FA30A3E}", *p .r0)'
    """)
    assert hosted.lacked == [NET]


def test_com_makes_and_removes_firewall_rules_but_answers_no_question(ask, run, run_nsis, tmp_path):
    def left_by(outcome):
        stored = ask(key := ReadKey(key=FIREWALL_RULES))[key].values.values()
        return sorted(value.text.removeprefix("v2.30|") for value in stored), outcome.unseen

    def calling(*methods):
        calls = "\n".join(f"System::Call '{method}'" for method in methods)
        return left_by(run_nsis(FIREWALL_OBJECTS + calls))

    name, program, add = '$2->8(w "Zoë")', r'$2->12(w "C:\beef.exe")', "$1->8(p r2)"
    rule = r"Action=Allow|Active=FALSE|App=C:\beef.exe|Dir=In|Name=Zoë|"
    assert calling(name, program, add) == ([rule], [])
    remove, count = '$1->9(w "zoë")', "$1->7(*i)"
    assert calling(remove) == ([], [])
    assert calling(count) == ([], ["its firewall rules"])
    (script := tmp_path / "old.vbs").write_text(
        'Set app = CreateObject("HNetCfg.FwAuthorizedApplication")\n'
        'app.ProcessImageFileName = "C:\\app.exe"\n'
        'CreateObject("HNetCfg.FwMgr").LocalPolicy.CurrentProfile.AuthorizedApplications.Add app'
    )
    rules, unseen = left_by(run(r"cscript C:\old.vbs", Upload(script, r"C:\old.vbs")))
    assert ([r"App=C:\app.exe" in rule for rule in rules], unseen) == ([True, True], [])


def test_a_running_program_is_found_and_ended_through_a_pipe(run, tmp_path):
    app = Upload(program(tmp_path, "my app.exe", "Sleep 100000"), r"C:\my app.exe")
    look = (
        'tasklist /FI "USERNAME eq %USERNAME%" /FI "IMAGENAME eq my app.exe" /FO CSV /NH'
        r' | findstr /B /I /C:"\"My App.exe\"" >nul'
    )
    steps = [r'start "" "C:\my app.exe"', look, "echo %errorlevel%"]
    steps += ['taskkill /F /IM "my app.exe" /FI "PID ne 1"', look, "echo %errorlevel%"]
    (script := tmp_path / "close.cmd").write_text("".join(f"@{s}\n" for s in steps), newline="\r\n")
    outcome = run(
        r"cmd /c C:\close.cmd", app, Upload(script, r"C:\close.cmd"), clean=True, profile=PROFILE
    )
    assert (outcome.stdout.split(), outcome.lacked) == (["0", "1"], [])


def test_a_links_target_is_read_back_whole_even_after_it_was_saved_again(ask, run, tmp_path):
    link = r"%USERPROFILE%\Desktop\App.lnk"
    make = r"""
    SetOutPath $PROFILE
    CreateShortcut $DESKTOP\App.lnk $PROFILE\app.exe --quiet
    """
    compare_and_save = r"""
    System::Call 'ole32::CoCreateInstance(g "{00021401-0000-0000-C000-000000000046}", p 0, i 1, \
g "{000214F9-0000-0000-C000-000000000046}", *p .r0)'
    System::Call '$0->0(g "{0000010B-0000-0000-C000-000000000046}", *p .r1)'
    System::Call '$1->5(w "$DESKTOP\App.lnk", i 0)'
    System::Call '$0->3(w .r2, i 260, p 0, i 4)'
    System::Call '$1->6(w "$DESKTOP\App.lnk", i 1)'
    StrCmp $2 $PROFILE\app.exe +2
    SetErrorLevel 1
    """
    make, compare = (
        Upload(program(tmp_path, name, body), rf"C:\{name}")
        for name, body in (("make.exe", make), ("compare.exe", compare_and_save))
    )
    run(make.destination, make, clean=True, profile=PROFILE)
    assert [run(compare.destination, compare).exit_code for _ in range(2)] == [0, 0]
    read = ask(probe := ReadShortcut(path=link))[probe]
    home = rf"C:\users\{PROFILE}"
    assert (read.target, read.working_directory) == (rf"{home}\app.exe", home)
    assert read.arguments == "--quiet"


def test_only_a_bare_name_is_looked_up_among_windows_programs(ask, run_nsis):
    targets = {"wordpad.exe": True, r"C:\app\wordpad.exe": False, "absent.exe": False}
    links = [ReadShortcut(path=rf"C:\app\{number}.lnk") for number in range(len(targets))]
    made = (f"CreateShortcut {a.path} {b}\n" for a, b in zip(links, targets, strict=True))
    run_nsis("SetOutPath C:\\app\n" + "".join(made), clean=True)
    seen = ask(*links)
    assert [seen[link].target_exists for link in links] == list(targets.values())


def test_a_flood_of_complaints_hides_no_shortfall():
    log = b"substitute:netsh:['x']\n" + b"".join(b"err:ole:call %d\n" % n for n in range(5000))
    short = missing_features.condensed(log)
    assert len(short) < len(log) / 10
    assert missing_features.pretended(short.decode()) == ["its netsh commands"]
