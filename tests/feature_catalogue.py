"""The check codes that TigerSetup's own drivers give these rows, by row."""


def under(steps, codes):
    return {f"{step}.{code}" for step in steps.split() for code in codes.split()}


_OPTIONS = (
    "path-mode desktop-shortcut startup send-to file-association url-protocol context-menu "
    "environment firewall extras preflight fail-action"
)
_INSTALLED = " ".join(
    [
        "verify.ok inspect.version inspect.transaction",
        *under("option", _OPTIONS),
        "path.mode component.extras component.tools environment.set capabilities.registered",
        *under("shortcut", "startmenu workingdirectory aumid url startup desktop"),
        "association.default.untouched protocol.command protocol.handler protocol.capability",
        "apppaths.registered contextmenu.files contextmenu.background prereq.present",
        "actions.cache actions.stored.clear-cache actions.stored.farewell",
    ]
)
_REMOVED_KEYS = (
    "classes.tigersetuptestapp.document.shell.open.command classes.tigertest.openwithprogids "
    "classes.tigersetuptest classes.tigersetuptestapp.tigersetuptest "
    "classes.shell.open.with.tigersetuptestapp it.tiger.tigersetuptestapp.capabilities "
    "classes.directory.background.shell.tigersetuptestapp.here.command "
    "microsoft.windows.currentversion.app.paths.tigersetuptestapp.exe"
)


def _features(hive, *, later="", firewall="firewall.rule"):
    installed = f"install upgrade {later}"
    every = f"{installed} uninstall"
    return {
        *(f"{step}.{step}.exit" for step in every.split()),
        *under(every, "lab.status actions.run"),
        *under(every.replace("reinstall", ""), "actions.operation"),
        *under(installed, _INSTALLED + (" shortcut.sendto" if hive == "hkcu" else "")),
        *under("install upgrade", firewall),
        *under("install.association upgrade.association", "command openwith capability"),
        *under("install.log", "dependency_extracted dependency_installed dependency_verified"),
        *under("install", "log.action_program_stored log.no_download dependency.installed"),
        *under(
            "install.actions.nomarker", "failed.action.txt pre.uninstall.txt post.uninstall.txt"
        ),
        "upgrade.log.dependency_detected",
        *under("uninstall", "verify.absent inspect.absent root.removed state.removed"),
        *under("uninstall", "environment.final prereq.kept"),
        *under("uninstall.actions", "cache.absent order.pre order.post"),
        *under("uninstall.actions.marker", "pre.uninstall.txt post.uninstall.txt"),
        *under("uninstall.removed", "registeredapplications firewall path"),
        *under("uninstall.removed.shortcut.TigerSetupTestApp", "lnk Agent.lnk Documentation.url"),
        *under(f"uninstall.removed.{hive}.software", _REMOVED_KEYS),
    }


_SHELL_PROBE = under("install upgrade uninstall.removed", "apppaths.resolves")
_CHANGED = "change failed-change failed-action"
FEATURES = {
    "lifecycle-user": {
        *_features("hkcu", later=f"{_CHANGED} commit-change reinstall repair"),
        *under("install upgrade", "actions.marker.preflight.txt"),
        *under(_CHANGED, "association.absent firewall.absent"),
        *under("commit-change reinstall repair", "association.absent firewall.rule"),
        "change.transaction.reinstall",
        *under("failed-change failed-action", "log.rolled_back finding.action_not_reverted"),
        *under("failed-action.actions", "failed.exit marker.failed.action.txt"),
        *under("repair", "verify.damaged transaction.repair"),
        *under("repair.verify", "environment_variable_missing registry_value_missing"),
        *under("repair.verify", "shortcut_missing firewall_rule_missing"),
    },
    "standard-user": {
        *_features("hkcu", firewall="firewall.absent"),
        *_SHELL_PROBE,
        "install.finding.firewall_rule_skipped_unelevated",
    },
    "machine": {*_features("hklm"), *_SHELL_PROBE, "install.finding.shortcut_location_unavailable"},
    "win10": _features("hkcu"),
}

EXPLICIT_REGISTRY = {
    "explicit-registry": {
        *under("explicit", "baseline.lab install.lab reconcile.lab uninstall.lab"),
        "explicit.baseline.setting.preexists",
        *under("explicit.install", "install.exit install.outcome verify.exit inspect.exit"),
        *under("explicit.install", "verify.status value owned key"),
        *under("explicit.reconcile.reinstall", "exit outcome clean"),
        *under("explicit.reconcile.reinstall-after-change", "exit outcome"),
        *under("explicit.reconcile.repair", "exit outcome kind value"),
        *under("explicit.reconcile", "preserved verify.modified"),
        *under("explicit.uninstall", "uninstall.exit uninstall.outcome value key"),
    }
}

_QUIET = {
    *under("self.install", "lab install.exit install.outcome verify.exit inspect.exit scope"),
    *under("self.install", "builder-version.version versioninfo verify.status inspect.identity"),
    *under("self.install", "file root.exact state.db state.uninstaller registration path"),
    "self.install.loader.clean",
    *under("self.uninstall", "lab uninstall.exit uninstall.outcome log.removed residue preserved"),
    *under("self.uninstall", "root.absent state.absent registration.absent path.absent"),
    "self.uninstall.startmenu.absent",
}
_ON_THE_HOST = "help.crlf help.source help.rendered shortcut.names"
_HELP_AND_LINKS = "lab install verify help.shipped shortcut shortcut.icon folder path.off"
_LEFT = under("self.uninstall", "lab uninstall absent registration.absent shortcut.absent")
_PRESENCE = " ".join(
    [
        "lab.status help.pdf.opens help.markdown.opens help.markdown.direct",
        *under("presence", "folder shortcut folder.exact icon.shell icon.help"),
        *under("shell", "path.persistent path.unchanged window help banner colour comspec owner"),
        *under("shell", "version resolves cwd exit"),
        *under("shell.help", "brief fits full nolocation build command"),
    ]
)
_NO_PATH = {
    *under("self.install", f"{_ON_THE_HOST} {_HELP_AND_LINKS}"),
    *under("desktop", _PRESENCE),
    *_LEFT,
    "self.uninstall.loader.clean",
}
SELF_INSTALLER = {
    "self-user": _QUIET,
    "self-machine": _QUIET,
    "self-upgrade": {
        *under("self.previous", "lab install folder"),
        *under("self.upgrade", _ON_THE_HOST),
        *under("self.upgrade self.again", f"{_HELP_AND_LINKS} version shortcut.retired"),
        *_LEFT,
    },
}
NOT_ON_WINE = {
    "self-user-nopath": _NO_PATH,
    "self-machine-nopath": _NO_PATH,
    "self-winget-user": {"winget.lab.status"},
    "self-winget-machine": {"winget.lab.status"},
    "self-moderator": {
        *under("moderator", _PRESENCE),
        *under("moderator.winget", "install download list uninstall"),
        *under("moderator.winget.cleanup", "root folder registration list"),
    },
}
