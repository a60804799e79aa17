"""``python -m tigersetup_lab.checks.catalogue > docs/findings.md`` writes the manual's page."""

from . import catalogue

_INTRODUCTION = """\
# Findings

A **finding** is a check that did not pass. An error fails its row. A warning makes it `WARN`, which
fails only with `--lab-strict`. In a result file, a code has its step in front, as in
`uninstall.leftover.file`. To keep something on purpose, [accept](lab-matrix.md#accept) it.

| Code | Severity | Finding | Remedy |
|---|---|---|---|
"""


def page() -> str:
    return _INTRODUCTION + "".join(
        f"| `{name}` | {code.severity} | **{code.title}.** {code.meaning} "
        f"| {code.remedy_for(*code.by_technology)} |\n"
        for name, code in catalogue().items()
    )


if __name__ == "__main__":
    print(page(), end="")
