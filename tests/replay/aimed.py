"""Faults that no blind change of one field would produce, by the kind of answer that shows them.

Each function spoils a copy of the value in place. It gets the passing check too, as a hint.
"""

import json
from collections import defaultdict

from tigersetup_lab.evidence.registry import VARIABLES

from .lab import CLOSE, ENVIRONMENT, MACHINE, OUTCOME

_AUTOSTART = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"
AIMED = defaultdict(dict)
OTHER_HASH = "0" * 64


def spoils(kind):
    def register(function):
        AIMED[kind][function.__name__.replace("_", " ")] = function
        return function

    return register


def text(data, kind="REG_SZ"):
    return {"type": kind, "data": data}


snapshot = spoils("lab.snapshot")


def _registrations(machine):
    keys = machine["now"]["keys"]
    return {
        key: values
        for key, values in keys.items()
        if "\\Uninstall\\" in key and key not in machine["was"]["keys"] and "DisplayName" in values
    }


@snapshot
def strays_appear(machine, check):
    machine["now"]["files"][r"C:\Stray\stray.dll"] = OTHER_HASH
    machine["now"]["keys"][r"HKLM\Software\Stray"] = {"Name": text("data")}


@snapshot
def a_neighbour_is_lost_and_another_changed(machine, check):
    machine["was"]["files"] |= dict.fromkeys([r"C:\Other\lost", r"C:\Other\changed"], "1" * 64)
    machine["now"]["files"][r"C:\Other\changed"] = OTHER_HASH


@snapshot
def path_is_rewritten(machine, check):
    for key in VARIABLES.values():
        machine["was"]["keys"].setdefault(key, {"Path": text(r"C:\Other", "REG_EXPAND_SZ")})
        machine["now"]["keys"].setdefault(key, {})["Path"] = text(r"C:\Twice;C:\Twice")


@snapshot
def files_have_other_content(machine, check):
    files = machine["now"]["files"]
    files |= {path: OTHER_HASH for path, content in files.items() if content != "folder"}


@snapshot
def files_are_missing(machine, check):
    machine["now"]["files"] = {}


@snapshot
def shortcuts_lead_nowhere(machine, check):
    for link in machine["shortcuts"].values():
        link |= {"target": r"C:\Nowhere\app.exe", "targetExists": False}


@snapshot
def the_registration_is_careless(machine, check):
    for values in _registrations(machine).values():
        values |= {"DisplayVersion": text("9.9.9"), "ModifyPath": text(r"C:\No such\setup.exe")}


@snapshot
def autostart_names_a_missing_program(machine, check):
    for values in _registrations(machine).values():
        program = rf"{values.get('InstallLocation', text(''))['data']}\missing.exe"
        machine["now"]["keys"][_AUTOSTART] = {"App": text(program)}


@snapshot
def path_names_a_missing_folder(machine, check):
    for values in _registrations(machine).values():
        folder = rf"{values.get('InstallLocation', text(''))['data']}\missing"
        machine["now"]["keys"][VARIABLES["user"]] = {"Path": text(folder)}


@snapshot
def the_profile_is_misspelt(machine, check):
    profile = machine["folders"]["paths"]["USERPROFILE"]
    mangled = profile.encode("ascii", "replace").decode()
    machine["now"]["keys"][_AUTOSTART] = {"App": text(mangled)}


@snapshot
def a_service_has_no_quotes(machine, check):
    service = r"HKLM\System\CurrentControlSet\Services\App"
    machine["now"]["keys"][service] = {"ImagePath": text(r"C:\My App\app.exe")}


@snapshot
def the_registration_is_doubled(machine, check):
    machine["now"]["keys"] |= {f"{k} again": v for k, v in _registrations(machine).items()}


@snapshot
def the_registration_is_elsewhere(machine, check):
    keys = machine["now"]["keys"]
    for key in _registrations(machine):
        keys[f"{'HKCU' if key.startswith('HKLM') else 'HKLM'}{key[4:]}2"] = keys.pop(key)


@snapshot
def the_product_is_in_the_other_scope(machine, check):
    paths = machine["folders"]["paths"]
    shared, own = paths["PROGRAMFILES"], paths["LOCALAPPDATA"] + r"\Programs"
    machine["now"]["files"] = {
        path.replace(*((shared, own) if shared in path else (own, shared))): content
        for path, content in machine["now"]["files"].items()
    }


@spoils(ENVIRONMENT)
def it_is_another_machine(environment, check):
    environment["baseline"] = "Other"
    environment["os"]["build"] = 1
    environment["network"] = {"state": "online"}
    environment["interactive"] = {"uiLanguage": "xx", "scalePercent": 1, "theme": {"apps": "xx"}}
    for runtime in environment["dependencies"]:
        runtime["present"] = not runtime["present"]


@spoils(OUTCOME)
def the_job_failed(outcome, check):
    outcome["status"] = "FAILED"


@spoils(MACHINE)
def it_is_held_by_another(machine, check):
    machine |= {"state": "Leased", "powerState": "Paused", "lastNormalizedAt": None}
    machine["preserved"] = {"sessionId": "another"}


@spoils(CLOSE)
def it_takes_minutes_and_fails(report, check):
    report |= {"seconds": 300, "refusal": "The machine is stuck."}


@spoils("wizard.answer")
def its_progress_never_ends(walk, check):
    walk["end"] = "timeout"
    for page in walk["pages"][-1:]:
        page["controls"] = [control | {"kind": "progress"} for control in page["controls"]]


@spoils("wizard.answer")
def a_prompt_stops_it(walk, check):
    walk["end"] = "prompt"


command = spoils("commands.run")


@command
def a_dialog_stops_it(outcome, check):
    dialog = {"title": "Setup", "text": "Are you sure?", "buttons": ["OK"], "picture": "a.png"}
    outcome |= {"end": "dialog", "exit_code": None, "dialog": dialog}


@command
def it_ends_by_itself_and_fails(outcome, check):
    outcome |= {"end": "exited", "exit_code": 99}


@command
def it_ends_by_itself_and_succeeds(outcome, check):
    outcome |= {"end": "exited", "exit_code": 0}


@command
def it_reports_unfinished_business(outcome, check):
    if outcome["stdout"].startswith("{"):
        unfinished = {
            "transaction": {"kind": "other", "state": "applying"},
            "findings": [{"code": check.subject or "other"}],
            "installation": {"version": "9.9.9", "scope": "other", "install_root": r"C:\Other"},
        }
        outcome["stdout"] = json.dumps(json.loads(outcome["stdout"]) | unfinished)


@spoils("files.read")
def the_log_has_what_the_check_names(log, check):
    log["lines"] = [*log.get("lines", []), f"now [{check.subject}]"]


@spoils("files.read")
@spoils("wizard.launch.newest_log")
def the_log_has_another_story(log, check):
    log["lines"] = ["now [other]"]


@spoils("wizard.elevation.look_at_next")
def the_button_has_a_shield(look, check):
    look["colours"]["ffc800"] = 70


@spoils("registry.read")
def the_key_has_another_default(key, check):
    key["exists"] = True
    key["values"][""] = text("other")


@spoils("files.inventory")
def a_stray_is_in_the_folder(folder, check):
    folder["exists"] = True
    folder["files"]["stray.dll"] = {"bytes": 1, "sha256": OTHER_HASH}


@snapshot
def the_publisher_is_unnamed(machine, check):
    for values in _registrations(machine).values():
        values.pop("Publisher", None)


binaries = spoils("binaries.read")


@binaries
def programs_lack_a_runtime(read, check):
    for binary in read["found"].values():
        binary["imports"] = ["vcruntime140.dll"]


@binaries
def programs_may_load_a_runtime(read, check):
    for binary in read["found"].values():
        binary["delayed"] = ["vcruntime140.dll"]


@binaries
def signatures_are_noise(read, check):
    for binary in read["found"].values():
        binary.update(signature="AAAA", digest=OTHER_HASH)


@command
def it_prints_something_else(outcome, check):
    outcome["stdout"] = "other"


@command
def it_asks_for_a_restart(outcome, check):
    outcome |= {"end": "exited", "exit_code": 3010}


@spoils("decoys.started")
def a_decoy_was_started(started, check):
    started["commands"] = {"cmd.exe": "cmd /c exit"}


MEANT_FOR = {
    "import.missing": programs_lack_a_runtime,
    "import.optional": programs_may_load_a_runtime,
    "registration.publisher": the_publisher_is_unnamed,
    "signature.broken": signatures_are_noise,
    "converge.different": files_have_other_content,
    "converge.extra": strays_appear,
    "damage.changed": a_neighbour_is_lost_and_another_changed,
    "damage.lost": a_neighbour_is_lost_and_another_changed,
    "exit": it_ends_by_itself_and_fails,
    "locked.reported": files_have_other_content,
    "pages": its_progress_never_ends,
    "path.duplicate": path_is_rewritten,
    "path.target": path_names_a_missing_folder,
    "path.unasked": path_is_rewritten,
    "profile.named": the_profile_is_misspelt,
    "registration.hive": the_registration_is_elsewhere,
    "registration.quoted": the_registration_is_careless,
    "silent.restart": it_asks_for_a_restart,
    "smoke.exit": it_ends_by_itself_and_fails,
    "smoke.output": it_prints_something_else,
}
"""The fault to try first for a rule, where a blind search is long or finds nothing."""
