# The functions that the lab defines for a payload. Each is a method of double.desktop.Desktop,
# which gets -Since in seconds since 1970.

function Send-ToDesktop([string] $Function, $Bound) {
    if ($Function -like '*-ElevationPrompt' -and -not $HostConsole) { throw "$Function needs -HostConsole." }
    Ask desktop @{ function = $Function; parameters = Get-Plain $Bound }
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

function Invoke-WebRequest {
    param(
        [Parameter(Mandatory)] [string] $Uri,
        [Parameter(Mandatory)] [string] $OutFile,
        [Parameter(Mandatory)] [switch] $UseBasicParsing
    )
    $null = Send-ToDesktop $MyInvocation.MyCommand.Name $PSBoundParameters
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
