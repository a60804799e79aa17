"""The client of TigerWinLab, a lab of Hyper-V machines driven through PowerShell scripts."""
