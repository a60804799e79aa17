"""The named clean machines."""

WIN11 = "TigerWinLab-Win11-Clean"
WIN10 = "TigerWinLab-Win10-Clean"
SERVER2019 = "TigerWinLab-Server2019-Clean"

BASELINES = (WIN11, WIN10, SERVER2019)


def short_name(baseline: str) -> str:
    return baseline.removeprefix("TigerWinLab-")


def full_name(baseline: str) -> str:
    """Return the name that results hold: ``Win10-Clean`` is `WIN10`, and any other is itself."""
    return next((known for known in BASELINES if short_name(known) == baseline), baseline)
