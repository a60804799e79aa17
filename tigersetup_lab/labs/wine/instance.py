"""One copy of the image: a disk that outlasts its boots, and an agent that lasts for each."""

import os
import shutil
import subprocess
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...capabilities import Capability
from ...errors import LabError
from ...evidence.access import ReadAccess
from ...evidence.base import Probe, Upload
from ...evidence.commands import Run, Until
from ...evidence.files import ReadFile, ReadShortcut, Shortcut, Stage
from ...evidence.folders import Folders, ReadFolders
from ...evidence.snapshot import FOLDER, Snapshot, TakeSnapshot
from ...evidence.wizard import AnswerPages, EndWizard, StartWizard
from ...guest.context import HOME, HOME_NAME
from ...locations import GUEST
from ..agent.link import AgentLink, value_of
from ..contract import Conditions
from ..jobs import Answer
from . import missing_features, scratch, seed, stubs, workarounds
from .cores import Core
from .hives import blocks, escape
from .host import Host
from .image import HIVE_FILES, SHARES, Image
from .log import WineLog
from .quirks import QUIRKS
from .sandbox import Sandbox, copy_disk
from .snapshots import Snapshots
from .vitals import Vitals

_SHUTDOWN_SECONDS = 60
_THEME = r"Software\Microsoft\Windows\CurrentVersion\Themes\Personalize"

_BOOT = f"""
cd "$WINEPREFIX"
# Wine derives who may write to a file from its mode.
umask 022
for hive in {" ".join(HIVE_FILES.values())}; do
    [ -s "$SETUP/$hive" ] && cat "$SETUP/$hive" >>$hive
done
[ -d "drive_c/users/$USER" ] || cp -a drive_c/users/{seed.USER} "drive_c/users/$USER"
cd drive_c/{HOME_NAME}/agent
start_wine
# Without its server, a Wine process can hang instead of ending.
("$WINESERVER" -w; kill -KILL 0) </dev/null >/dev/null 2>&1 &
"$WINE" '{HOME}\\python\\python.exe' -E -S -B -X utf8 -m guest.wine.start
"""


@dataclass(frozen=True)
class Supplies:
    """What all the machines of a lab are made from."""

    host: Host
    image: Image
    python: Path
    internet: bool
    description: str


class Instance:
    """It boots in the background from the moment it is made."""

    def __init__(
        self, supplies: Supplies, folder: Path, baseline: str, conditions: Conditions
    ) -> None:
        self.baseline, self.conditions = baseline, conditions
        self.core = Core()
        self._supplies, self._folder = supplies, folder
        self._staged: set[Upload] = set()
        self._folders: Folders | None = None
        for name in ("prefix", "setup", "inbox"):
            (folder / name).mkdir(parents=True)
        if not supplies.host.overlay:
            copy_disk(supplies.image.prefix, folder / "prefix")
        sees_host = supplies.internet or not supplies.host.bwrap
        self._snapshots = Snapshots(supplies.image, sees_host=sees_host)
        additions = dict.fromkeys(HIVE_FILES, "")
        additions["HKLM"] = blocks(seed.baseline_keys(baseline))
        if conditions.profile:
            for name, hive in supplies.image.hives.items():
                renamed = (b for b in hive.blocks if seed.USER in b)
                text = "".join(f"\n[{block}\n" for block in renamed)
                additions[name] += text.replace(seed.USER, escape(conditions.profile))
        self._boot(additions)

    def _boot(self, additions: dict[str, str]) -> None:
        supplies, conditions = self._supplies, self.conditions
        for hive, name in HIVE_FILES.items():
            desktop = _desktop_keys(conditions) if hive == "HKCU" else ""
            (self._folder / "setup" / name).write_text(additions.get(hive, "") + desktop)
        sources = (supplies.python, GUEST, Path(__file__).with_name("fixtures"))
        self._sandbox = Sandbox(
            supplies.host,
            self._folder,
            _BOOT,
            lower=supplies.image.prefix,
            shares=dict(zip(SHARES, (*sources, self._folder / "inbox"), strict=True)),
            user=conditions.profile or seed.USER,
            language=conditions.language or "en-US",
            internet=self._on_internet(conditions),
            core=self.core.number,
        )
        self._vitals = Vitals(self._sandbox.reaper, self._folder)
        process = self._sandbox.process
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._log = WineLog(process.stderr)
        self._agent = AgentLink(
            process.stdin, process.stdout, self._log.last_words, self._vitals.glance
        )
        self._refused = 0
        self._latest: Snapshot | None = None
        self._agent.tell("machine.open_desktop")
        self._agent.tell("fixture_server.switch", online=not conditions.offline)

    def _on_internet(self, conditions: Conditions) -> bool:
        return self._supplies.internet and not conditions.offline

    def _boot_settings(self, asked: Conditions) -> tuple[object, ...]:
        return (
            asked.language or "en-US",
            asked.scale_percent or 100,
            asked.theme or "light",
            asked.profile or seed.USER,
            self._on_internet(asked),
        )

    def boots_as(self, baseline: str, conditions: Conditions) -> bool:
        settings = self._boot_settings
        return baseline == self.baseline and settings(conditions) == settings(self.conditions)

    def adapt(self, asked: Conditions) -> None:
        """Meet a step's conditions, restarting only if Wine reads one of them at boot."""
        earlier = self.conditions
        if asked.profile not in (None, earlier.profile):
            raise LabError("only a step that starts from the baseline can name the profile")
        self.conditions = replace(
            asked,
            language=asked.language or earlier.language,
            scale_percent=asked.scale_percent or earlier.scale_percent,
            theme=asked.theme or earlier.theme,
            profile=earlier.profile,
        )
        if self._boot_settings(self.conditions) != self._boot_settings(earlier):
            self.restart()
        elif asked.offline != earlier.offline:
            self._agent.tell("fixture_server.switch", online=not asked.offline)
        if asked.signed_in:
            self._agent.tell("simulation.sign_in", who=asked.signed_in)

    def restart(self) -> None:
        """Shut down cleanly, which saves the registry, and boot again."""
        self._vitals.release()
        self._agent.hang_up()
        try:
            self._sandbox.process.wait(_SHUTDOWN_SECONDS)
        except subprocess.TimeoutExpired:
            raise LabError(f"the machine did not shut down in {_SHUTDOWN_SECONDS} s") from None
        self.cut_power()

    def cut_power(self) -> None:
        """Kill everything and boot again. Files survive; unsaved registry changes do not."""
        self._sandbox.kill()
        self._boot({})

    def discard(self) -> None:
        self._sandbox.kill()
        self.core.release()
        scratch.remove(self._folder)

    def measure(self) -> dict[str, Any]:
        # The wait for a boot is the cheapest time to read these.
        _ = self._supplies.image.files, self._supplies.image.hives
        measured: dict[str, Any] = self._agent.ask("machine.measure")
        system, lab = measured["os"], self._supplies.description
        system["caption"] = f"{lab}, with the version number of {system['caption']}"
        network = {
            "requested": "offline" if self.conditions.offline else "online",
            "state": "online" if self._agent.ask("fixture_server.answers") else "offline",
        }
        return measured | {"network": network}

    def perform(self, probe: Probe) -> Answer:
        if not isinstance(probe, TakeSnapshot | ReadFile | ReadAccess):
            self._latest = None
        if isinstance(probe, TakeSnapshot):
            self._latest = self._latest or self._snapshot()
            return {"value": self._latest}
        if isinstance(probe, Run | StartWizard | AnswerPages | EndWizard):
            return self._command(stubs.watched(probe) if isinstance(probe, Run) else probe)
        request = probe.request()
        if isinstance(probe, ReadAccess):
            request["kind"] = "wine.access_lists.read"
        return self._agent.exchange(request, getattr(probe, "timeout_seconds", 0))

    def put(self, upload: Upload) -> None:
        waiting = self._folder / "inbox" / str(len(self._staged))
        try:
            os.link(upload.source.resolve(), waiting)
        except OSError:
            shutil.copyfile(upload.source, waiting)
        self._agent.ask(Stage.kind, source=waiting.name, destination=upload.destination)
        waiting.unlink()
        self._staged.add(upload)

    def _command(self, probe: Run | StartWizard | AnswerPages | EndWizard) -> Answer:
        msiexec = probe if isinstance(probe, Run) and probe.executable == "msiexec" else None
        if msiexec:
            self._agent.ask(
                "msi_session.begin", arguments=msiexec.arguments, verbatim=msiexec.verbatim
            )
        # A wizard goes on between two probes, and what it does then belongs to the second.
        if isinstance(probe, Run | StartWizard):
            self._log.take()
            self._refused = self._refused_connections()
        self._vitals.hold()
        with self._held_still(probe.until if isinstance(probe, Run) else None):
            answer = self._agent.exchange(probe.request(), probe.timeout_seconds)
        self._vitals.look()
        log = self._log.take()
        if msiexec:
            self._agent.ask("msi_session.end")
        lacked = missing_features.in_log(log)
        earlier, self._refused = self._refused, self._refused_connections()
        if self._refused > earlier:
            lacked.append(Capability.INTERNET.value)
        if "value" in answer:
            answer["value"] |= {"lacked": lacked, "unseen": self._carry_out(log)}
            answer["value"]["stubs"] = stubs.in_log(log)
            if answer["value"].get("end") != "triggered":
                folders = workarounds.chosen_folders(answer["value"].get("command_line", ""))
                if packages := self._agent.ask("msi_cache.amend", properties=folders):
                    self._agent.ask("wine.msi_permissions.apply", packages=packages)
                self._agent.ask("shortcuts.amend")
        return answer

    def _carry_out(self, log: str) -> list[str]:
        """Record what Wine only logged, and return what remains pretended."""
        unseen = missing_features.pretended(log)
        calls, whole = missing_features.firewall_calls(log)
        if calls:
            whole &= self._agent.ask("wine.firewall_calls.replay", calls=calls)
        if not whole:
            unseen.append(missing_features.FIREWALL_RULES)
        return [*dict.fromkeys(unseen)]

    def _held_still(self, until: Until | None) -> AbstractContextManager[None]:
        if not (until and until.path and until.exact):
            return nullcontext()
        from .freeze import frozen_at

        return frozen_at(until.path, self._sandbox)

    def _refused_connections(self) -> int:
        proc = self._sandbox.proc
        isolated = proc and not self._on_internet(self.conditions)
        return missing_features.refused_connections(proc) if proc and isolated else 0

    def _snapshot(self) -> Snapshot:
        self._folders = self._folders or Folders(**self._agent.ask(ReadFolders.kind))
        # The guest saves its hives while the host walks its disk.
        self._agent.send({"kind": "registry.save_hives", "parameters": {"hives": [*HIVE_FILES]}})
        staged = {upload.destination for upload in self._staged}
        was, now = self._snapshots.files(self._sandbox.prefix, staged)
        was.keys, now.keys = self._snapshots.keys(
            self._sandbox.prefix, value_of(self._agent.answer())
        )
        shortcuts = {
            path: Shortcut(**self._agent.ask(ReadShortcut.kind, path=path))
            for path, content in now.files.items()
            if path[-4:].lower() in (".lnk", ".url") and content != FOLDER
        }
        return Snapshot(was=was, now=now, shortcuts=shortcuts, folders=self._folders, quirks=QUIRKS)


def _desktop_keys(conditions: Conditions) -> str:
    keys: dict[str, dict[str, str | int]] = {}
    if conditions.scale_percent:
        keys[r"Control Panel\Desktop"] = {"LogPixels": 96 * conditions.scale_percent // 100}
    if conditions.theme:
        light = int(conditions.theme == "light")
        keys[_THEME] = {"AppsUseLightTheme": light, "SystemUsesLightTheme": light}
    return blocks(keys)
