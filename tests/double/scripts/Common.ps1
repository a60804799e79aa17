Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'
$doubleSocket = [IO.File]::ReadAllText((Join-Path $PSScriptRoot 'socket.txt'))

# Calls the method _on_<Verb> of the Double in the test's process.
function Ask([string] $Verb, [hashtable] $Given) {
    $socket = [Net.Sockets.Socket]::new('Unix', 'Stream', 'Unspecified')
    $socket.Connect([Net.Sockets.UnixDomainSocketEndPoint]::new($doubleSocket))
    $stream = [Net.Sockets.NetworkStream]::new($socket, $true)
    $stream.Write([Text.Encoding]::UTF8.GetBytes((ConvertTo-Json @($Verb, $Given) -Depth 20 -Compress) + "`n"))
    $answer = ConvertFrom-Json ([IO.StreamReader]::new($stream).ReadLine())
    $stream.Dispose()
    if ($answer.PSObject.Properties['error']) { throw $answer.error }
    $answer.value
}

function Get-Plain($Bound) {
    $plain = @{}
    foreach ($entry in $Bound.GetEnumerator()) {
        $plain[$entry.Key] = $entry.Value
        if ($entry.Value -is [switch]) { $plain[$entry.Key] = [bool] $entry.Value }
        if ($entry.Value -is [datetime]) { $plain[$entry.Key] = ([datetimeoffset] $entry.Value).ToUnixTimeMilliseconds() / 1000 }
        if ($entry.Key -eq 'Session') { $plain[$entry.Key] = $entry.Value.Kind }
    }
    $plain
}

function Complete-Call($Ending) {
    if ($Ending.says) { [Console]::Error.WriteLine($Ending.says) }
    if ($Ending.detaches) { Ask child @{ pid = [Diagnostics.Process]::Start('sleep', '600').Id } }
    if ($Ending.hangs) { Start-Sleep 600 }
    if ($Ending.document) {
        $text = ConvertTo-Json $Ending.document -Depth 20
        Set-Content -LiteralPath $ResultPath -Value $text.Substring(0, $text.Length * $Ending.share) -Encoding utf8BOM
    }
    exit $Ending.exit
}
