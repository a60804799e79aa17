# Prints a line for each thing in a script that Windows PowerShell 5.1 would not run.
# Commands, parameters and .NET members must be on the lists below: add to them only what 5.1 has.
using namespace System.Management.Automation.Language
param([string] $Folder)

$commands = @{
    'Add-Type' = 'AssemblyName'; 'ConvertFrom-Json' = 'InputObject'
    'ConvertTo-Json' = 'InputObject', 'Depth', 'Compress'; 'Get-FileHash' = 'LiteralPath', 'Algorithm'
    'Get-Variable' = 'Name', 'ErrorAction'; 'Join-Path' = @(); 'New-Object' = @()
    'Start-Process' = 'NoNewWindow', 'PassThru'; 'Test-Path' = 'LiteralPath'; 'Write-Output' = @()
}
$methods = -split 'Add ContainsKey CopyTo Create CreateDirectory Dispose EndsWith Flush GetDirectoryName
    GetEntry GetEnumerator Open OpenRead ReadAllLines ReadToEnd ToInt64 ToString WaitForExit Write WriteAllText'
$automatic = '_', 'null', 'true', 'false'
$newerTokens = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals',
    'QuestionDot', 'QuestionLBracket', 'Clean'

function Get-Scope([Ast] $Node) {
    while ($Node.Parent -and $Node -isnot [FunctionDefinitionAst]) { $Node = $Node.Parent }
    $Node
}

function Test-Declares([VariableExpressionAst] $Use) {
    $place = if ($Use.Parent -is [ArrayLiteralAst]) { $Use.Parent } else { $Use }
    $place.Parent -is [ParameterAst] -or
    ($place.Parent -is [ForEachStatementAst] -and $place.Parent.Variable -eq $place) -or
    ($place.Parent -is [AssignmentStatementAst] -and $place.Parent.Left -eq $place -and $place.Parent.Operator -eq 'Equals')
}

function Find-Problem([string] $Path) {
    $tokens = $errors = $null
    $root = [Parser]::ParseFile($Path, [ref] $tokens, [ref] $errors)
    $errors | ForEach-Object { "syntax: $($_.Message)" }
    if ([IO.File]::ReadAllBytes($Path) -gt 127) { 'encoding: 5.1 reads a script as ANSI' }
    $tokens | Where-Object { $_.Kind -in $newerTokens -or $_.Text -cmatch '`[eu]' } | ForEach-Object { "newer: $($_.Text)" }

    $nodes = $root.FindAll({ $true }, $true)
    $functions = $nodes.Where({ $_ -is [FunctionDefinitionAst] }).Name
    foreach ($call in $nodes.Where({ $_ -is [CommandAst] })) {
        $name = $call.GetCommandName()
        if (-not $name -or $name -in $functions) { continue }
        if (-not $commands.ContainsKey($name)) { "command: $name"; continue }
        $call.CommandElements | Where-Object { $_ -is [CommandParameterAst] -and $_.ParameterName -notin $commands[$name] } |
            ForEach-Object { "parameter: $name $_" }
        if ($name -eq 'Join-Path' -and $call.CommandElements.Count -gt 3) { 'parameter: Join-Path takes two paths' }
    }
    $nodes.Where({ $_ -is [InvokeMemberExpressionAst] -and "$($_.Member)" -notin $methods }) |
        ForEach-Object { "method: $($_.Member)" }

    $uses = $nodes.Where({ $_ -is [VariableExpressionAst] -and -not $_.VariablePath.IsDriveQualified })
    $declarations = $uses.Where({ Test-Declares $_ })
    foreach ($use in $uses) {
        $name, $scope = $use.VariablePath.UserPath, (Get-Scope $use)
        $earlier = $declarations.Where({
                $_.VariablePath.UserPath -eq $name -and (Get-Scope $_) -in $scope, $root -and
                $_.Extent.StartOffset -le $use.Extent.StartOffset
            })
        if (-not $earlier -and $name -notin $automatic) { "undeclared: $name" }
        if ($earlier.Where({ $_.VariablePath.UserPath -cne $name })) { "shadowed: $name" }
    }
}

foreach ($script in Get-ChildItem -LiteralPath $Folder -Filter *.ps1) {
    Find-Problem $script.FullName | ForEach-Object { "$($script.Name): $_" }
}
