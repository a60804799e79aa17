[CmdletBinding(PositionalBinding = $false)]
param(
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath (Split-Path $_)) })] [string] $ResultPath,
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath $_) })] [string] $OutputRoot,
    [Parameter(Mandatory)] [ValidateRange(1, 600)] [int] $TimeoutMinutes,
    [Parameter(Mandatory)] [ValidatePattern('^[a-z0-9-]{1,50}$', Options = 'None')] [string] $SessionId,
    [Parameter(Mandatory)] [ValidateSet('TigerWinLab-Win11-Clean', 'TigerWinLab-Win10-Clean', 'TigerWinLab-Server2019-Clean')] [string] $Baseline,
    [ValidateSet('Baseline', 'DontCare')] [string] $EntryPolicy,
    [ValidateSet('DontCare', 'PreserveUntilSessionEndOrNextLease')] [string] $ExitPolicy,
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath $_) })] [string] $SpecPath,
    [ValidateSet('online', 'offline')] [string] $NetworkState,
    [ValidateSet('en-US', 'pl-PL')] [string] $Language,
    [ValidateSet(100, 125, 150, 200)] [int] $ScalePercent
)
. (Join-Path $PSScriptRoot 'Common.ps1')
Complete-Call (Ask call @{ script = 'Installer'; parameters = Get-Plain $PSBoundParameters })
