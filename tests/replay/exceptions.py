"""The rules that spoiled evidence cannot make FAIL, each with its reason. Keep these short."""

ONLY_WARNS = {
    "damage.observed": "a power cut that happened to damage nothing proves nothing",
    "dependency.progress": "a status can come and go between two looks at the wizard",
    "lab.simulated": "it is a remark on the lab",
    "landed": "a kill that came too late is no fault of the installer",
    "locked.reported": "a file is rarely held open by anything but the product",
    "presence.icon.shell": "Windows may list one picture under two numbers",
    "restart_manager.restart": "the application decides whether it is restarted",
}
"""These must be seen warning instead, like the catalogue's warnings."""

ON_THE_HOST = {
    "help.crlf",
    "help.rendered",
    "help.source",
    "shortcut.names",
    "winget.manifest.finalized",
}
"""These read the package, and nothing that a lab says. A test gives them a faulty package."""
