[CmdletBinding(PositionalBinding = $false)]
param(
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath (Split-Path $_)) })] [string] $ResultPath,
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath $_) })] [string] $OutputRoot,
    [Parameter(Mandatory)] [ValidateRange(1, 600)] [int] $TimeoutMinutes,
    [Parameter(Mandatory)] [ValidatePattern('^[a-z0-9-]{1,50}$', Options = 'None')] [string] $SessionId,
    [Parameter(Mandatory)] [ValidateSet('TigerWinLab-Win11-Clean', 'TigerWinLab-Win10-Clean', 'TigerWinLab-Server2019-Clean')] [string] $Baseline,
    [ValidateSet('Baseline', 'DontCare')] [string] $EntryPolicy,
    [ValidateSet('DontCare', 'PreserveUntilSessionEndOrNextLease')] [string] $ExitPolicy,
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath $_) })] [string] $PayloadPath,
    [Parameter(Mandatory)] [string] $EntryScript,
    [Parameter(Mandatory)] [ValidatePattern('^[A-Za-z0-9][A-Za-z0-9._-]{0,31}$')] [string] $Name,
    [ValidateSet('online', 'offline')] [string] $NetworkState,
    [ValidateSet('en-US', 'pl-PL')] [string] $Language,
    [ValidateSet(100, 125, 150, 200)] [int] $ScalePercent,
    [ValidateSet('light', 'dark')] [string] $Theme,
    [ValidateSet('standard', 'administrator')] [string] $InteractiveKind,
    [switch] $Desktop,
    [switch] $ElevatedDesktop,
    [switch] $HostConsole,
    [switch] $RequireClearDesktop
)
. (Join-Path $PSScriptRoot 'Common.ps1')
if (($ElevatedDesktop -or $HostConsole -or $RequireClearDesktop -or $InteractiveKind) -and -not $Desktop) {
    throw 'That needs -Desktop.'
}
$reply = Ask call @{ script = 'Job'; parameters = Get-Plain $PSBoundParameters }
if (-not $reply.PSObject.Properties['variables']) { Complete-Call $reply }

foreach ($variable in $reply.variables.PSObject.Properties) { Set-Item "env:$($variable.Name)" $variable.Value }
. (Join-Path $PSScriptRoot 'Desktop.ps1')
if ($Desktop) { $TigerWinLabDesktop = [pscustomobject] @{ PSTypeName = 'Session'; Kind = 'desktop' } }
if ($ElevatedDesktop) { $TigerWinLabElevatedDesktop = [pscustomobject] @{ PSTypeName = 'Session'; Kind = 'elevated' } }

# This PowerShell is on Linux, so the machine starts a Windows program for it.
function Start-Process {
    [CmdletBinding()]
    param($FilePath, $ArgumentList, $WorkingDirectory, $RedirectStandardError, [switch] $NoNewWindow, [switch] $PassThru)
    $ended = Ask start @{ program = $FilePath; arguments = $ArgumentList; directory = $WorkingDirectory; errors = $RedirectStandardError }
    [pscustomobject] @{ Handle = 0; Ended = $ended } |
        Add-Member -PassThru ScriptProperty ExitCode { [int] [IO.File]::ReadAllText($this.Ended) } |
        Add-Member -PassThru ScriptMethod WaitForExit { [Threading.Thread]::Sleep($args[0]); [IO.File]::Exists($this.Ended) }
}

$log = Join-Path $env:TIGERWINLAB_JOB_ARTIFACTS 'job.log'
try {
    & (Join-Path $env:TIGERWINLAB_JOB_INPUT $EntryScript) *> $log
    $exitCode = $LASTEXITCODE
}
catch {
    Add-Content -LiteralPath $log -Value "$_"
    $exitCode = 1
}
$result = if (Test-Path -LiteralPath $env:TIGERWINLAB_JOB_RESULT) {
    Get-Content -LiteralPath $env:TIGERWINLAB_JOB_RESULT -Raw | ConvertFrom-Json
}
Complete-Call (Ask finish @{ exit_code = $exitCode; result = $result })
