[CmdletBinding(PositionalBinding = $false)]
param([Parameter(Mandatory)] [string] $Lab, [Parameter(Mandatory)] [switch] $Json)

$text = [IO.File]::ReadAllText($env:TigerAiCoreConfig)
if (-not $text.Contains("[labs.$Lab]")) { "No lab '$Lab' is registered."; exit 1 }
if ($text -notmatch '(?m)^path = "(.+)"$') { "[labs.$Lab] has no path."; exit 2 }
ConvertTo-Json @{ Path = $Matches[1]; PathExists = [IO.Directory]::Exists($Matches[1]); ConfigPath = $env:TigerAiCoreConfig }
