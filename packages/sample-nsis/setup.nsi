; A correct installer: both scopes, a shortcut, a PATH entry, and an upgrade that cleans up.
Unicode true
ManifestDPIAware true
!define NAME "Lab Sample"
!define REGISTRATION "Software\Microsoft\Windows\CurrentVersion\Uninstall\LabSample"

Name "${NAME}"
OutFile "${OUTPUT}"
RequestExecutionLevel highest
; A file that cannot be written fails the install, instead of being skipped in silence.
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "${NAME} Setup"
VIAddVersionKey LegalCopyright ""

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include path.nsh

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_LICENSE licence.txt
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var Scope

!macro ChooseScope
  SetRegView 64
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /CurrentUser $1
  ${If} ${Errors}
    StrCpy $Scope AllUsers
    SetShellVarContext all
  ${Else}
    StrCpy $Scope CurrentUser
  ${EndIf}
!macroend

!macro RemoveData
  Delete "$INSTDIR\data\changes-*.txt"
  Delete "$INSTDIR\data\part-*.dat"
!macroend

Function .onInit
  !insertmacro ChooseScope
  ${If} $INSTDIR == ""
    ReadRegStr $INSTDIR SHCTX "${REGISTRATION}" InstallLocation
  ${EndIf}
  ${If} $INSTDIR != ""
  ${ElseIf} $Scope == AllUsers
    StrCpy $INSTDIR "$PROGRAMFILES64\${NAME}"
  ${Else}
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\${NAME}"
  ${EndIf}
FunctionEnd

Function un.onInit
  !insertmacro ChooseScope
FunctionEnd

Section
  SetOutPath $INSTDIR
  File "${PAYLOAD}/sample.exe"
  File licence.txt
  !insertmacro RemoveData
  File /r "${PAYLOAD}/data"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\sample.exe"
  !insertmacro EditPath add

  WriteRegStr SHCTX "Software\${NAME}" Version "${VERSION}"
  WriteRegStr SHCTX "${REGISTRATION}" DisplayName "${NAME}"
  WriteRegStr SHCTX "${REGISTRATION}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${REGISTRATION}" Publisher "tigersetup-lab"
  WriteRegStr SHCTX "${REGISTRATION}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${REGISTRATION}" UninstallString '"$INSTDIR\uninstall.exe" /$Scope'
  WriteRegStr SHCTX "${REGISTRATION}" QuietUninstallString '"$INSTDIR\uninstall.exe" /$Scope /S'
SectionEnd

Section Uninstall
  !insertmacro EditPath remove
  Delete "$SMPROGRAMS\${NAME}.lnk"
  !insertmacro RemoveData
  RMDir "$INSTDIR\data"
  Delete "$INSTDIR\sample.exe"
  Delete "$INSTDIR\licence.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  DeleteRegKey SHCTX "Software\${NAME}"
  DeleteRegKey SHCTX "${REGISTRATION}"
SectionEnd
