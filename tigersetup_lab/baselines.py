"""The named clean machines."""

WIN11 = "TigerWinLab-Win11-Clean"
WIN10 = "TigerWinLab-Win10-Clean"
SERVER2019 = "TigerWinLab-Server2019-Clean"

BASELINES = (WIN11, WIN10, SERVER2019)
