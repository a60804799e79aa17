# The entry script of every tigersetup-lab job. It runs in Windows PowerShell 5.1; keep it ASCII.
#
# It puts the agent and its Python in place, starts the agent, and makes the agent's calls to the
# lab's functions, which exist only in this process. The agent's relay.py is the other end.

$ErrorActionPreference = 'Stop'
# For the agent's downloads: 5.1 crawls while it shows progress, and may not offer TLS 1.2.
$ProgressPreference = 'SilentlyContinue'
[System.Net.ServicePointManager]::SecurityProtocol = 'Tls12'
$utf8 = New-Object System.Text.UTF8Encoding $false
$agentHome = Join-Path $env:SystemDrive 'TigerSetupLab'
$keptObjects = New-Object System.Collections.ArrayList
$sessionVariables = @{ desktop = 'TigerWinLabDesktop'; elevated = 'TigerWinLabElevatedDesktop' }

function Test-Content([string] $Path, [string] $Sha256) {
    (Test-Path -LiteralPath $Path) -and (Get-FileHash -LiteralPath $Path -Algorithm SHA256).Hash -eq $Sha256
}

# Unpacks only what is missing or damaged: everything in a chain's first job, nothing after it.
function Install-Agent([string] $Payload) {
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    $archive = [System.IO.Compression.ZipFile]::OpenRead((Join-Path $Payload 'agent.zip'))
    $unpacked = 0
    try {
        foreach ($line in [System.IO.File]::ReadAllLines((Join-Path $Payload 'agent.sha256'))) {
            $sha256, $name = $line -split '  ', 2
            $path = Join-Path $agentHome $name
            if (Test-Content $path $sha256) { continue }
            $null = [System.IO.Directory]::CreateDirectory([System.IO.Path]::GetDirectoryName($path))
            $source = $archive.GetEntry($name).Open()
            $target = [System.IO.File]::Create($path)
            try {
                $source.CopyTo($target)
                # Through to the disk, since a later step may cut the power.
                $target.Flush($true)
            }
            finally { $target.Dispose(); $source.Dispose() }
            if (-not (Test-Content $path $sha256)) { throw "$path does not match its hash." }
            $unpacked++
        }
    }
    finally { $archive.Dispose() }
    Write-Output "Unpacked $unpacked of the agent's files."
}

# From parsed JSON to what the lab's functions take: hashtables, and the objects behind handles.
function ConvertTo-Argument($Value) {
    if ($Value -is [array]) {
        return , @(foreach ($item in $Value) { , (ConvertTo-Argument $item) })
    }
    if ($Value -isnot [System.Management.Automation.PSCustomObject]) { return $Value }
    $table = @{}
    foreach ($property in $Value.PSObject.Properties) {
        $table[$property.Name] = ConvertTo-Argument $property.Value
    }
    if ($table.ContainsKey('relayHandle')) { return $keptObjects[[int] $table['relayHandle']] }
    $table
}

# In 5.1, ConvertTo-Json writes the notes that PowerShell hangs on lines and lists as well.
function ConvertTo-Plain($Value) {
    if ($null -eq $Value) { return $null }
    if ($Value -is [datetime]) { return $Value.ToString('o') }
    if ($Value -is [IntPtr]) { return $Value.ToInt64() }
    if ($Value -is [string] -or $Value -is [enum]) { return $Value.ToString() }
    if ($Value -is [ValueType]) { return $Value }
    $table = @{}
    if ($Value -is [System.Collections.IDictionary]) {
        foreach ($entry in $Value.GetEnumerator()) {
            $table[[string] $entry.Key] = ConvertTo-Plain $entry.Value
        }
    }
    elseif ($Value -is [System.Collections.IEnumerable]) {
        return , @(foreach ($item in $Value) { , (ConvertTo-Plain $item) })
    }
    elseif ($Value -is [System.Management.Automation.PSCustomObject]) {
        foreach ($property in $Value.PSObject.Properties) {
            $table[$property.Name] = ConvertTo-Plain $property.Value
        }
    }
    else { return $Value.ToString() }
    $table
}

function Get-LabSession([string] $Kind) {
    $variable = Get-Variable -Name $sessionVariables[$Kind] -ErrorAction SilentlyContinue
    if (-not ($variable -and $variable.Value)) { throw "The lab gave this job no $Kind session." }
    $variable.Value
}

function Invoke-LabFunction($RelayedCall) {
    try {
        $relayedArguments = ConvertTo-Argument $RelayedCall.parameters
        if ($relayedArguments.ContainsKey('Session')) {
            $relayedArguments['Session'] = Get-LabSession $relayedArguments['Session']
        }
        $relayedOutput = & $RelayedCall.function @relayedArguments
        if ($RelayedCall.keep) { $relayedOutput = @{ relayHandle = $keptObjects.Add($relayedOutput) } }
        @{ output = ConvertTo-Plain $relayedOutput }
    }
    catch { @{ error = $_.Exception.Message } }
}

function Open-Mailbox([string] $Name) {
    [System.IO.File]::Open((Join-Path $env:TIGERWINLAB_JOB_WORKSPACE $Name), 'Create', 'ReadWrite', 'ReadWrite')
}

# Returns the agent's exit code.
function Invoke-Agent {
    $callsFile = New-Object System.IO.StreamReader (Open-Mailbox 'calls.jsonl'), $utf8
    $repliesFile = New-Object System.IO.StreamWriter (Open-Mailbox 'replies.jsonl'), $utf8
    try {
        $agentStart = @{
            FilePath              = Join-Path $agentHome 'python\python.exe'
            ArgumentList          = '-E -S -B -X utf8 -m guest batch'
            WorkingDirectory      = Join-Path $agentHome 'agent'
            RedirectStandardError = Join-Path $env:TIGERWINLAB_JOB_ARTIFACTS 'agent.log'
        }
        $agentProcess = Start-Process @agentStart -NoNewWindow -PassThru
        # 5.1 has no exit code for a process whose handle it never asked for.
        $null = $agentProcess.Handle
        $unanswered = ''
        while (-not $agentProcess.WaitForExit(10)) {
            $unanswered += $callsFile.ReadToEnd()
            if (-not $unanswered.EndsWith("`n")) { continue }
            $relayedReply = Invoke-LabFunction (ConvertFrom-Json -InputObject $unanswered)
            $unanswered = ''
            $repliesFile.Write((ConvertTo-Json -InputObject $relayedReply -Depth 100 -Compress) + "`n")
            $repliesFile.Flush()
        }
        $agentProcess.ExitCode
    }
    finally { $callsFile.Dispose(); $repliesFile.Dispose() }
}

try {
    Install-Agent $env:TIGERWINLAB_JOB_INPUT
    $exitCode = Invoke-Agent
}
catch {
    [System.IO.File]::WriteAllText((Join-Path $env:TIGERWINLAB_JOB_ARTIFACTS 'entry.log'), "$_", $utf8)
    $exitCode = 1
}
exit $exitCode
