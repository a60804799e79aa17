; Add $INSTDIR to PATH, or remove it. NSIS strings are too short for a real PATH, so the value
; is edited in memory of its own, between two added semicolons that make every entry look alike.
!include LogicLib.nsh
!include WinMessages.nsh

!macro EditPath ACTION
  ${If} $Scope == AllUsers
    StrCpy $0 0x80000002
    StrCpy $1 "System\CurrentControlSet\Control\Session Manager\Environment"
  ${Else}
    StrCpy $0 0x80000001
    StrCpy $1 "Environment"
  ${EndIf}
  System::Call "advapi32::RegOpenKeyExW(p r0, w r1, i 0, i 3, *p .r2) i"
  System::Alloc 70000
  Pop $3
  IntOp $4 $3 + 2
  System::Call "*$3(&i2 59)"
  System::Call "advapi32::RegQueryValueExW(p r2, w 'Path', p 0, p 0, p r4, *i 65536) i .r5"
  ; 2 means that there is no PATH yet. After any other error it is left alone.
  ${If} $5 == 0
  ${OrIf} $5 == 2
    System::Call "kernel32::lstrcatW(p r3, w ';')"
    StrCpy $6 ";$INSTDIR;"
    System::Call "shlwapi::StrStrIW(p r3, w r6) p .r7"
    !if ${ACTION} == add
      ${If} $7 == 0
        StrCpy $6 "$INSTDIR;"
        System::Call "kernel32::lstrcatW(p r3, w r6)"
      ${EndIf}
    !else
      ${If} $7 != 0
        StrLen $8 ";$INSTDIR"
        IntOp $8 $8 * 2
        IntOp $8 $7 + $8
        System::Call "kernel32::lstrlenW(p r8) i .r9"
        IntOp $9 $9 * 2
        IntOp $9 $9 + 2
        System::Call "kernel32::RtlMoveMemory(p r7, p r8, i r9)"
      ${EndIf}
    !endif
    System::Call "kernel32::lstrlenW(p r4) i .r8"
    IntOp $8 $8 * 2
    IntOp $9 $3 + $8
    System::Call "*$9(&i2 0)"
    System::Call "advapi32::RegSetValueExW(p r2, w 'Path', i 0, i 2, p r4, i r8)"
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
  ${EndIf}
  System::Free $3
  System::Call "advapi32::RegCloseKey(p r2)"
!macroend
