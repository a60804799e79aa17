"""The tools that write NSIS scripts, and the findings that come from their templates."""

from .template import Habit, Template

_VENDORS_KEY = r"HK(LM|CU)\\Software\\(Wow6432Node\\)?(?!Classes|Microsoft|Wow6432Node)[^\\]+"

_ELECTRON_BUILDER = Template(
    "electron-builder",
    marks=["KeepShortcuts", "ShortcutName", "StdUtils.dll"],
    hook="a `customInstall` or `customUnInstall` macro, in the file that `nsis.include` names",
    habits=[
        Habit(
            "leftover.*",
            r"%LOCALAPPDATA%\\[^\\]+-updater(\\installer\.exe)?",
            "electron-builder's template keeps a copy of the installer there for differential "
            "updates. Remove the folder in `customUnInstall`, under `${ifNot} ${isUpdated}`.",
        ),
        Habit(
            "damage.lost",
            "%INSTALLROOT%.*",
            "electron-builder's template removes the whole install folder, in an upgrade too. "
            "A `customRemoveFiles` macro replaces that step.",
        ),
        Habit(
            "folder.used",
            ".*",
            "Older templates of electron-builder cut `/D=` at its first space. Update it.",
        ),
        Habit(
            "dialog",
            "Failed to uninstall old application.*",
            "electron-builder's template shows this in a silent run too. The macros "
            "`customUnInstallCheck` and `customUnInstallCheckCurrentUser` replace that step.",
        ),
        Habit(
            "leftover.*",
            r"%APPDATA%\\(?!Microsoft\\).*",
            "electron-builder keeps the app's data unless `nsis.deleteAppDataOnUninstall` is set.",
        ),
        Habit(
            "signature.missing",
            ".*",
            "electron-builder signs all of them once `win.signtoolOptions` "
            "or `win.azureSignOptions` is set.",
        ),
        Habit(
            "registration.publisher",
            ".*",
            "electron-builder takes it from `author` in package.json.",
        ),
    ],
)
_TAURI = Template(
    "Tauri",
    marks=["nsis_tauri_utils.dll"],
    hook="a macro such as `NSIS_HOOK_POSTUNINSTALL`, in the file that "
    "`bundle.windows.nsis.installerHooks` names",
    habits=[
        Habit(
            "leftover.*",
            rf"{_VENDORS_KEY}(\\[^\\]+)?",
            "Tauri's template keeps `Software\\<publisher>\\<product>`, with the install folder, "
            "unless the user has the app's data deleted. `NSIS_HOOK_POSTUNINSTALL` can remove it.",
        ),
        Habit(
            "locked.reported",
            ".*",
            "Tauri's template skips a file that it cannot write. Put `AllowSkipFiles off` into the "
            "file that `bundle.windows.nsis.installerHooks` names.",
        ),
        Habit(
            "signature.missing",
            ".*",
            "Tauri signs all of them once `bundle.windows.certificateThumbprint` "
            "or `bundle.windows.signCommand` is set.",
        ),
    ],
)
_CPACK = Template(
    "CPack",
    marks=["NSIS.InstallOptions.ini", "DoNotAddToPath"],
    hook="`CPACK_NSIS_EXTRA_INSTALL_COMMANDS` or `CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS`",
    habits=[
        Habit(
            "leftover.*",
            _VENDORS_KEY,
            "CPack's template leaves the key of `CPACK_PACKAGE_VENDOR`. Remove the product's key, "
            "and then that one with `DeleteRegKey /ifempty`, in "
            "`CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS`.",
        ),
        Habit(
            "registration.count",
            ".*",
            "CPack puts the version into the folder's and the key's name. Set "
            "`CPACK_PACKAGE_INSTALL_DIRECTORY` and "
            "`CPACK_PACKAGE_INSTALL_REGISTRY_KEY` without it.",
        ),
        Habit(
            "version.resource",
            "the installer",
            "CPack's template writes none. Put `VIProductVersion` and `VIAddVersionKey` into "
            "`CPACK_NSIS_DEFINES`.",
        ),
        Habit(
            "locked.reported",
            ".*",
            "CPack's template skips a file that it cannot write. Put `AllowSkipFiles off` into "
            "`CPACK_NSIS_DEFINES`.",
        ),
    ],
)
_OWN_TEMPLATE = "a template of your own, which `nsi_template` names in `[Build]`"
_PYNSIST = Template(
    "pynsist",
    marks=["/INSTDIR=", "Byte-compiling Python modules"],
    hook=_OWN_TEMPLATE,
    folder=["/INSTDIR={path}"],
    habits=[
        Habit(
            "converge.different",
            ".*",
            "pynsist's template keeps a file that looks newer. Put `SetOverwrite on` at the start "
            f"of the block `sections`, in {_OWN_TEMPLATE}.",
        ),
        Habit(
            "locked.reported",
            ".*",
            "pynsist's template skips a file that it cannot write. Put `AllowSkipFiles off` into "
            f"{_OWN_TEMPLATE}.",
        ),
        Habit(
            "version.resource",
            "the installer",
            f"pynsist's template writes none. Put `VIProductVersion` into {_OWN_TEMPLATE}.",
        ),
        Habit(
            "registration.publisher", ".*", "pynsist takes it from `publisher` in `[Application]`."
        ),
    ],
)

TEMPLATES = (_ELECTRON_BUILDER, _TAURI, _CPACK, _PYNSIST)
