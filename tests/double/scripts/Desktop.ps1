# The functions that the lab defines for a payload. Each is a method of double.desktop.Desktop,
# which gets -Since in seconds since 1970, and as -Run whatever its start_tracked_run returned.

function Send-ToDesktop([string] $Function, $Bound) {
    if ($Function -like '*-ElevationPrompt' -and -not $HostConsole) { throw "$Function needs -HostConsole." }
    $given = Get-Plain $Bound
    if ($given.ContainsKey('Run')) { $given['Run'] = $given['Run'].Value }
    Ask desktop @{ function = $Function; parameters = $given }
}

function Invoke-DesktopCommand {
    param(
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [Parameter(Mandatory)] [string] $Command,
        [hashtable] $Parameters,
        [ValidateRange(1, 3600)] [int] $TimeoutSeconds,
        [switch] $PassThruError
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Save-DesktopCapture {
    param(
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [Parameter(Mandatory)] [ValidatePattern('\.png$')] [string] $Name,
        [Parameter(Mandatory)] [string] $Destination,
        [long] $Hwnd,
        [int] $Margin,
        [switch] $NoCursor
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Copy-DesktopAgentLog {
    param(
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [Parameter(Mandatory)] [string] $Destination
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Get-DialogControl {
    param(
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [Parameter(Mandatory)] [long] $Hwnd
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Get-ProcessElevation {
    param([Parameter(Mandatory)] [int] $ProcessId)
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Initialize-InteractiveRun {
    param(
        [Parameter(Mandatory)] [string] $StageRoot,
        [Parameter(Mandatory)] [string] $RunRoot,
        [Parameter(Mandatory)] [string] $WrapperScript
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Start-TrackedRun {
    param(
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [Parameter(Mandatory)] [string] $Name,
        [Parameter(Mandatory)] [string] $Path,
        [string[]] $Arguments,
        [switch] $CaptureOutput,
        [int] $TimeoutSeconds
    )
    [pscustomobject] @{ PSTypeName = 'TrackedRun'; Value = Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters }
}

function Get-TrackedRun {
    param([Parameter(Mandatory)] [PSTypeName('TrackedRun')] $Run)
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Wait-TrackedRun {
    param([Parameter(Mandatory)] [PSTypeName('TrackedRun')] $Run, [int] $TimeoutSeconds)
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Wait-ElevationPrompt {
    param(
        [Parameter(Mandatory)] [datetime] $Since,
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [int] $TimeoutSeconds
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Approve-ElevationPrompt {
    param(
        [Parameter(Mandatory)] [datetime] $Since,
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [int] $TimeoutSeconds,
        [string] $CaptureName
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}

function Deny-ElevationPrompt {
    param(
        [Parameter(Mandatory)] [datetime] $Since,
        [Parameter(Mandatory)] [PSTypeName('Session')] $Session,
        [int] $TimeoutSeconds,
        [string] $CaptureName
    )
    Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
}
