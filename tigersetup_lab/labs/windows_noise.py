"""What real Windows changes by itself, as the quirks of every lab that runs it.

The lists come from Microsoft's and others' filters for capturing installs. They leave out what
those filters drop and this product must see. No list here has been measured on Windows yet.
"""

from ..evidence.quirks import Quirks


def _below(*parents: str, names: str) -> tuple[str, ...]:
    """Each of the comma-separated names, in each of the parents."""
    return tuple(rf"{parent}\{name.strip()}" for parent in parents for name in names.split(","))


_SOFTWARE = (r"HK??\Software", r"HKLM\Software\Wow6432Node")
_MICROSOFT = _below(*_SOFTWARE, names="Microsoft")
_WINDOWS = _below(*_MICROSOFT, names=r"Windows\CurrentVersion")
_NT = _below(*_MICROSOFT, names=r"Windows NT\CurrentVersion")
_EXPLORER = _below(*_WINDOWS, names="Explorer")
_CONTROL_SET = r"HKLM\System\CurrentControlSet"
_CONTROL, _SERVICES = _below(_CONTROL_SET, names="Control, Services")
_ROOT, _SYSTEM = "%SYSTEMROOT%", r"%SYSTEMROOT%\System32"
_DATA, _LOCAL, _ROAMING = (
    rf"%{at}%\Microsoft" for at in ("PROGRAMDATA", "LOCALAPPDATA", "APPDATA")
)
_PROFILES = r"C:\Users\*"

_RESTLESS = {
    "The drives' own files": (
        *_below("?:", names="pagefile.sys, swapfile.sys, hiberfil.sys, DumpStack.log*"),
        *_below("?:", names="$Recycle.Bin, System Volume Information, Config.Msi, $Extend"),
        r"?:\*\desktop.ini",
    ),
    "The files that hold the registry": (
        *_below(_PROFILES, names=r"ntuser.dat*, AppData\Local\Microsoft\Windows\UsrClass.dat*"),
        rf"{_SYSTEM}\config",
        r"HKLM\System\ControlSet0??",
    ),
    "The system's own temporary files": _below(
        _ROOT, names=r"SystemTemp, CbsTemp, ServiceProfiles, ServiceState, assembly\tmp"
    ),
    "Logs and diagnostics": (
        *_below(_ROOT, names="Logs, debug, Panther, security, WindowsUpdate.log"),
        rf"{_ROOT}\INF\setupapi*.log",
        *_below(_SYSTEM, names="winevt, LogFiles, sru, WDI, SleepStudy"),
        *_below(_DATA, names=r"Windows\WER, Diagnosis, DiagnosticLogCSP, Windows\wfp"),
        *_below(*_MICROSOFT, names="SQMClient, Tracing, RADAR"),
        *_below(*_MICROSOFT, names=r"Windows\Windows Error Reporting"),
        *_below(*_WINDOWS, names="Diagnostics, Census, OneSettings, Wosc, VFUProvider, whesvc"),
        *_below(*_NT, names="Notifications"),
        *_below(r"HKLM\System", names=r"Software\Microsoft\TIP, RNG"),
    ),
    "What Windows notes when any program starts": (
        *_below(_ROOT, names="Prefetch, appcompat"),
        rf"{_SERVICES}\bam",
        rf"{_CONTROL}\Session Manager\AppCompatCache",
        *_below(*_NT, names="AppCompatFlags, HostActivityManager"),
        *_below(*_SOFTWARE, names=r"Classes\Local Settings"),
        *_below(*_EXPLORER, names="UserAssist, FeatureUsage, SessionInfo"),
        *_below(*_WINDOWS, names=r"CapabilityAccessManager\ConsentStore\*\NonPackaged"),
    ),
    "What Windows notes during any install": (
        *_below(*_MICROSOFT, names="RestartManager"),
        *_below(*_WINDOWS, names="UFH, AppListBackup, ApplicationAssociationToasts"),
        *_below(*_EXPLORER, names="GlobalAssocChangedCounter"),
        *_below(*_NT, names="SystemRestore, SPP"),
        rf"{_SERVICES}\VSS",
        rf"{_CONTROL}\MUI",
    ),
    "Updates of Windows, Edge and OneDrive": (
        *_below("%PROGRAMDATA%", names="USOShared, USOPrivate"),
        *_below(_DATA, names=r"Network\Downloader, EdgeUpdate"),
        *_below(_ROOT, names=r"servicing, WinSxS\ManifestCache, SoftwareDistribution"),
        *_below(*_WINDOWS, names="WindowsUpdate, Component Based Servicing"),
        *_below(*_MICROSOFT, names="EdgeUpdate, OneDrive"),
        *_below(*_WINDOWS, names=r"Run\MicrosoftEdgeAutoLaunch_*, Run\OneDrive"),
        *_below(*_WINDOWS, names=r"Uninstall\Microsoft Edge*, Uninstall\OneDriveSetup.exe"),
        *_below(rf"{_SYSTEM}\Tasks", names="MicrosoftEdgeUpdateTask*, OneDrive *"),
        rf"{_LOCAL}\OneDrive",
        r"HKLM\System\WaaS",
    ),
    "Services that rewrite their own key": (
        *_below(_SERVICES, names="BITS, wuauserv, UsoSvc, WaaSMedicSvc, sppsvc, TrustedInstaller"),
        *_below(_SERVICES, names="edgeupdate, edgeupdatem, MapsBroker, WmiApRpl, W32Time"),
        *_below(_SERVICES, names=r"Tcpip*\Parameters\Interfaces, Tcpip*\Parameters\Dhcp*"),
        rf"{_SERVICES}\SharedAccess\Epoch*",
    ),
    # By name, since a pattern for their suffix would hide a product's service such as "x_agent".
    "The services that each sign-in makes": _below(
        _SERVICES,
        names="AarSvc_*, BcastDVRUserService_*, BluetoothUserService_*, CaptureService_*, "
        "cbdhsvc_*, CDPUserSvc_*, CloudBackupRestoreSvc_*, ConsentUxUserSvc_*, "
        "CredentialEnrollmentManagerUserSvc_*, DeviceAssociationBrokerSvc_*, "
        "DevicePickerUserSvc_*, DevicesFlowUserSvc_*, MessagingService_*, NPSMSvc_*, OneSyncSvc_*, "
        "P9RdrService_*, PenService_*, PimIndexMaintenanceSvc_*, PrintWorkflowUserSvc_*, "
        "UdkUserSvc_*, UnistoreSvc_*, UserDataSvc_*, webthreatdefusersvc_*, WpnUserService_*",
    ),
    "Defender": (
        *_below(_DATA, names="Windows Defender, Windows Security Health"),
        r"%PROGRAMFILES%\Windows Defender",
        *_below(*_MICROSOFT, names="Windows Defender, Security Center, RemovalTools, MpSigStub"),
        *_below(*_WINDOWS, names="Security and Maintenance"),
        *_below(_SERVICES, names="WinDefend, WdBoot, WdFilter, WdNisDrv, WdNisSvc, MpKsl*"),
    ),
    "Signature checks and licensing": (
        r"%USERPROFILE%\AppData\LocalLow\Microsoft\CryptnetUrlCache",
        *_below(_DATA, _ROAMING, names="Crypto"),
        *_below(*_MICROSOFT, names=r"SystemCertificates\AuthRoot"),
        *_below(*_NT, names="SoftwareProtectionPlatform"),
        rf"{_DATA}\Windows\ClipSVC",
        *_below(_SYSTEM, names=r"spp\store, catroot2"),
    ),
    "The shell's caches and histories": (
        *_below(rf"{_LOCAL}\Windows", names="Caches, Explorer, WebCache, INetCache, INetCookies"),
        *_below(rf"{_LOCAL}\Windows", names="History, Notifications, ActionCenterCache"),
        rf"{_LOCAL}\Windows\PowerShell",
        *_below("%LOCALAPPDATA%", names="Comms, ConnectedDevicesPlatform, IconCache.db, D3DSCache"),
        *_below(rf"{_ROAMING}\Windows", names="Recent, Themes"),
        *_below(*_WINDOWS, names="CloudStore, ContentDeliveryManager, Search, Start, Feeds"),
        *_below(*_WINDOWS, names=r"IrisService, Notifications, Shell Extensions\Cached"),
        *_below(*_WINDOWS, names=r"Internet Settings\5.0\Cache, Internet Settings\ZoneMap"),
        *_below(*_EXPLORER, names="Discardable, Streams, StreamMRU, RecentDocs, ComDlg32"),
        *_below(*_EXPLORER, names="FileExts, VirtualDesktops"),
        *_below(r"HKCU\Software\Microsoft", names=r"Windows\Shell\Bag*, CTF, IdentityCRL"),
    ),
    "Store apps and Search": (
        r"%LOCALAPPDATA%\Packages\Microsoft*",
        r"%PROGRAMFILES%\WindowsApps",
        *_below(_DATA, names=r"Windows\AppRepository, Search"),
        *_below(*_WINDOWS, names="Appx, AppModel"),
        *_below(*_MICROSOFT, names="Windows Search"),
    ),
    "WMI, performance counters and the caches of .NET": (
        *_below(*_MICROSOFT, names="Wbem"),
        *_below(*_NT, names="Perflib"),
        *_below(_SYSTEM, names=r"perf*.dat, PerfStringBackup.ini, wbem\Performance"),
        rf"{_SYSTEM}\wbem\Repository",
        *_below(_ROOT, names=r"INF\WmiApRpl, Microsoft.NET\*\ngen.log, assembly\NativeImages_*"),
        rf"{_LOCAL}\CLR_v4.0*\UsageLogs",
        rf"{_DATA}\NetFramework\BreadcrumbStore",
    ),
    "Windows' own scheduled tasks, and when each task last ran": (
        rf"{_SYSTEM}\Tasks\Microsoft",
        *_below(*_NT, names=r"Schedule\TaskCache\Tree\Microsoft, Schedule\TaskCache\*\{*}"),
    ),
    "The agents that run the machine": (
        *_below("C:", names="WindowsAzure, Packages"),
        r"%PROGRAMDATA%\ssh\logs",
    ),
}

QUIRKS = Quirks(
    restless=_RESTLESS,
    watched=(
        *_below(*_MICROSOFT, names=r"Windows Defender\Exclusions"),
        *_below(*_NT, names=r"AppCompatFlags\Layers"),
        *_below(*_EXPLORER, names=r"FileExts\*\UserChoice\ProgId"),
        rf"{_CONTROL}\Session Manager\Environment",
        r"HKCU\Environment",
    ),
    own_places=(
        *(_ROOT, _DATA, _LOCAL, _ROAMING, r"%LOCALAPPDATA%\Packages", r"%PROGRAMDATA%\Packages"),
        # Other accounts are at work too.
        *_below(_PROFILES, names=r"AppData\*\Microsoft, AppData\Local\Packages"),
        r"%LOCALAPPDATA%\Temp",
        r"%PROGRAMFILES(X86)%\Microsoft\Edge*",
        *_MICROSOFT,
        *_below(*_SOFTWARE, names=r"Classes\AppX*, Classes\ActivatableClasses, Classes\Extensions"),
        *(r"HKLM\System", r"HKU\.Default", r"HKCU\System", r"HKCU\Control Panel"),
    ),
    installers_places=(
        *_below(*_WINDOWS, names="Uninstall, Run, RunOnce, App Paths, SharedDLLs, Policies"),
        *_below(*_NT, names=r"Fonts, Image File Execution Options, Winlogon\Userinit"),
        *_below(*_MICROSOFT, names=r"SystemCertificates\Root\Certificates\*"),
        *_below(*_MICROSOFT, names=r"SystemCertificates\TrustedPublisher\Certificates\*"),
        *_below(_DATA, _ROAMING, names=r"Windows\Start Menu"),
        *_below(_ROAMING, names=r"Windows\SendTo, Internet Explorer\Quick Launch"),
        *_below(_ROOT, rf"{_LOCAL}\Windows", names="Fonts"),
        *_below(_ROOT, _SYSTEM, names="Tasks"),
        rf"{_SYSTEM}\drivers\etc",
        # The lab's seed, which Windows has no reason to touch.
        r"*\Neighbour *",
    ),
)
