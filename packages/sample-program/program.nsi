; The samples' application: it prints its version and exits. NSIS is the one compiler at hand.
Unicode true
OutFile "${OUTPUT}"
RequestExecutionLevel user
SilentInstall silent

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Lab Sample"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "Lab Sample"
VIAddVersionKey LegalCopyright ""

Section
  System::Call "kernel32::GetStdHandle(i -11) p .r0"
  FileWrite $0 "Lab Sample ${VERSION}$\r$\n"
SectionEnd
