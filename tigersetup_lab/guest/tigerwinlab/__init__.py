"""The agent as a batch job of TigerWinLab, and its way to that lab's desktop."""
