"""The rules that spoiled evidence cannot make FAIL, each with its reason. Keep these short."""

ONLY_WARNS = {
    "damage.observed": "a power cut that happened to damage nothing proves nothing",
    "dependency.progress": "a status can come and go between two looks at the wizard",
    "lab.simulated": "it is a remark on the lab",
    "landed": "a kill that came too late is no fault of the installer",
    "presence.icon.shell": "Windows may list one picture under two numbers",
    "restart_manager.restart": "the application decides whether it is restarted",
}
"""These must be seen warning instead."""

ELSEWHERE = {
    "help.crlf": "test_only_the_commits_own_bytes_pass",
    "help.rendered": "test_the_title_is_the_documents_and_not_a_bookmarks",
    "help.source": "test_only_the_commits_own_bytes_pass",
    "shortcut.names": "test_a_package_without_its_links_is_refused",
    "winget.manifest.finalized": "test_manifests_of_another_version_cost_no_lab_job",
}
"""These read the package on the host, and nothing that a lab says. The named test fails each."""
