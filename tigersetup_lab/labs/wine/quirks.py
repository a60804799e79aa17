"""Where Wine differs from Windows in ways that no workaround removes."""

from ...evidence.quirks import Quirks

_CONSOLE_DEFAULTS = (
    *("ColorTable??", "CursorSize", "CursorVisible", "EditionMode", "FaceName", "FontFamily"),
    *("FontPitchFamily", "FontSize", "FontWeight", "HistoryBufferSize", "HistoryNoDup"),
    *("InsertMode", "MenuMask", "PopupColors", "QuickEdit", "ScreenBufferSize", "ScreenColors"),
    "WindowSize",
)
_SYSTEM = r"HKLM\System\CurrentControlSet"

QUIRKS = Quirks(
    restless={
        "Devices, which Wine finds again at every start": (
            r"HKLM\Hardware",
            rf"{_SYSTEM}\Enum",
            rf"{_SYSTEM}\Control\Class\{{*}}\0???",
            rf"{_SYSTEM}\Control\DeviceClasses",
            rf"{_SYSTEM}\Control\Video",
            r"HKLM\System\MountedDevices",
        ),
        "Wine's settings": (r"HK??\Software\Wine", r"HKLM\Software\Wow6432Node\Wine"),
    },
    shared={
        "Wine's msiexec creates this key when it looks for .NET": (
            r"HKLM\Software\*Microsoft\NET Framework Setup\NDP\v2.0.50727",
        ),
        "Wine's VBScript registers this type library anew for a regular expression": (
            r"HKLM\Software\Classes\Typelib\{3F4DACA7-160D-11D2-A8E9-00104B365C9F}",
        ),
        "Wine's first console window saves its defaults": tuple(
            rf"HKCU\Console\{name}" for name in _CONSOLE_DEFAULTS
        ),
    },
    filled_in={
        "Wine records a known folder when a program first asks for it": (
            r"HK*\Software\*Microsoft\Windows\CurrentVersion\Explorer\User Shell Folders",
        )
    },
    # Wine's task scheduler starts automatically only once it has a task.
    harmless_values={rf"{_SYSTEM}\Services\Schedule\Start": 2},
    sparse_keys=(
        r"HKCU\Console",
        rf"{_SYSTEM}\Control\Class",
        *(
            rf"HK??\{software}\{key}"
            for software in ("Software", r"Software\Wow6432Node")
            for key in ("Microsoft", "Classes", "Clients", "Policies", "RegisteredApplications")
        ),
    ),
    restates_libraries=True,
    lacks_system_programs=True,
    makes_link_targets_relative=True,
    ignores_access_lists=True,
    msi_leaves_empty_folders=True,
    msi_ignores_wildcards=True,
    msi_splits_file_types=True,
    msi_replaces_edited_files=True,
    msi_leaves_services_unquoted=True,
    msi_keeps_path_type=True,
    msi_uses_own_start_menu=True,
    msi_ignores_per_user=True,
    msi_cannot_recover=True,
)
