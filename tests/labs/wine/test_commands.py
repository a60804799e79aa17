import json
import random

import pytest
from support import guest_python, makensis

from tigersetup_lab import Inventory, ReadFile, Run
from tigersetup_lab.installers.package import staged
from tigersetup_lab.installers.recognise import recognise

pytestmark = pytest.mark.wine


def run(ask, command):
    return ask(command)[command]


def test_arguments_arrive_exactly(ask):
    seeded = random.Random(1)
    pieces = [" ", "\t", '"', "\\", "a", "ż", "😀", "&", "^", "'", "100%", "=", "/"]
    arguments = ["".join(seeded.choices(pieces, k=seeded.randrange(7))) for _ in range(400)]
    command = guest_python("import json, sys; print(json.dumps(sys.argv[1:]))", *arguments)
    assert json.loads(run(ask, command).stdout) == arguments


def test_exit_code_output_and_json_are_kept_whole(ask):
    source = """import sys; print('{"ok": "ż"}'); print("oh", file=sys.stderr); sys.exit(3010)"""
    outcome = run(ask, guest_python(source))
    assert (outcome.exit_code, outcome.document, outcome.stderr) == (3010, {"ok": "ż"}, "oh\r\n")


def test_a_detached_grandchild_is_waited_for(ask):
    late = r"import os, time; time.sleep(1); os.mkdir('C:/late')"
    command = guest_python(f"""
        import subprocess, sys
        detached = subprocess.DETACHED_PROCESS
        subprocess.Popen([sys.executable, "-c", {late!r}], creationflags=detached)
    """)
    folder = Inventory(path=r"C:\late")
    assert ask(command, folder)[folder].exists


def test_a_timeout_ends_the_whole_tree(ask):
    command = guest_python(
        """
        import subprocess, sys
        subprocess.run([sys.executable, "-c", "import time; time.sleep(100)"])
        """,
        timeout_seconds=3,
    )
    wmic = r"C:\windows\system32\wine\wmic.exe"
    tasks = Run(name="tasks", executable=wmic, arguments=["process", "get", "name"])
    seen = ask(command, tasks)
    assert (seen[command].end, seen[command].exit_code) == ("timeout", None)
    assert seen[tasks].stdout.replace("\0", "").count("python.exe") == 1, "only the agent"


def test_a_missing_program_has_no_exit_code(ask):
    outcome = run(ask, Run(name="gone", executable=r"C:\gone.exe"))
    assert (outcome.end, outcome.exit_code) == ("not started", None)


def test_output_past_the_limit_stops_the_command(ask):
    source = "import time; print('x' * 50_000, flush=True); time.sleep(100)"
    outcome = run(ask, guest_python(source, output_limit=1000))
    assert (outcome.end, len(outcome.stdout)) == ("output limit", 1000)


def test_processes_past_the_limit_stop_the_command(ask):
    source = """
        import subprocess, sys, time
        for _ in range(4):
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    """
    assert run(ask, guest_python(source, process_limit=3)).end == "process limit"


def test_nsis_gets_its_folder_unquoted_and_its_options_quoted(ask, tmp_path):
    script = """
        Unicode true
        !include FileFunc.nsh
        Section
          ${GetOptions} $CMDLINE /NAME= $0
          CreateDirectory "$INSTDIR\\$0"
        SectionEnd
    """
    installer = recognise(makensis(tmp_path, "Set up ż.exe", script))
    command = staged(installer, "new", [r"/D=C:\Two words", "/S", "/NAME=a b"], name="install")
    folder = Inventory(path=r"C:\Two words")
    assert ask(command, folder)[folder].folders == ["a b"]


def test_processes_start_at_fixed_addresses(ask):
    """With a random heap, one start in several thousand fails."""
    read = ReadFile(path=r"C:\personality.txt")
    copy = guest_python(r"""
        text = open(r"\\?\unix\proc\self\personality").read()
        open("C:/personality.txt", "w").write(text)
    """)
    assert ask(copy, read)[read].lines == ["00040000"]
