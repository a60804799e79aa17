"""MSIX and AppX packages, which are recognised only to say why they are not checked."""

import zipfile

from ..errors import InputError
from .candidate import Candidate
from .installer import Installer
from .technology import Technology

_MANIFESTS = {"AppxManifest.xml", "AppxMetadata/AppxBundleManifest.xml"}


class _Msix(Technology):
    def recognises(self, file: Candidate) -> bool:
        if not file.starts_with(b"PK\x03\x04"):
            return False
        try:
            with zipfile.ZipFile(file.path) as archive:
                return not _MANIFESTS.isdisjoint(archive.namelist())
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return False

    def read(self, file: Candidate) -> Installer:
        raise InputError(
            f"{file.path} is an MSIX package, which no lab checks. It has no installer of its own: "
            "Windows deploys and removes it, with a service that Wine lacks, and keeps it out of "
            "the places that the rows judge. Test it on Windows with the Windows App Certification "
            "Kit: appcert test -appxpackagepath FILE -reportoutputpath report.xml"
        )


MSIX = _Msix("msix", "MSIX")
