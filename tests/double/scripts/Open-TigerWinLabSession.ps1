[CmdletBinding(PositionalBinding = $false)]
param(
    [Parameter(Mandatory)] [ValidatePattern('^[a-z0-9-]{1,50}$', Options = 'None')] [string] $SessionId,
    [string] $Description,
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath (Split-Path $_)) })] [string] $ResultPath
)
. (Join-Path $PSScriptRoot 'Common.ps1')
Complete-Call (Ask call @{ script = 'Open'; parameters = Get-Plain $PSBoundParameters })
