[CmdletBinding(PositionalBinding = $false)]
param(
    [Parameter(Mandatory)] [ValidateScript({ [IO.Path]::IsPathRooted($_) -and (Test-Path -LiteralPath (Split-Path $_)) })] [string] $ResultPath
)
. (Join-Path $PSScriptRoot 'Common.ps1')
Complete-Call (Ask call @{ script = 'Get'; parameters = Get-Plain $PSBoundParameters })
