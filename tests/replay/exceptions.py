"""The rules that spoiled evidence cannot make FAIL, each with its reason. Keep these short."""

ONLY_WARNS = {
    "landed": "a kill that came too late proves nothing, and is no fault of the installer",
    "damage.observed": "nor is a power cut that happened to damage nothing",
    "dependency.progress": "a status can come and go between two looks at the wizard",
    "lab.simulated": "it is a remark on the lab",
}
"""These must be seen warning instead."""

_HELP = "test_shipped_help.py::"
ELSEWHERE = {
    "help.crlf": _HELP + "test_only_the_commits_own_bytes_pass",
    "help.source": _HELP + "test_only_the_commits_own_bytes_pass",
    "help.rendered": _HELP + "test_the_title_is_the_documents_and_not_a_bookmarks",
    "shortcut.names": "test_every_check_can_fail.py::test_a_package_without_its_links_is_refused",
}
"""These read the installer's file on the host, and nothing that a lab says. A test fails each."""
