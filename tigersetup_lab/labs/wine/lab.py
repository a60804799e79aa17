"""The Wine lab: a `MachineLab` whose machines are sandboxed copies of one cached image."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from ... import seals
from ...baselines import BASELINES
from ...capabilities import Capability, Support
from ...errors import LabError
from .. import proof
from ..agent.windows_python import windows_python
from ..contract import LabRun, Lease, Work
from ..machine_lab import MachineLab
from .host import examine
from .image import Image
from .instance import Supplies
from .machine import Pool, WineMachine
from .quirks import QUIRKS
from .scratch import Scratch, require_space
from .seed import BUILDS

_REAL = (Capability.SNAPSHOT, Capability.RESTORE, Capability.PROFILE_NAME)
_SIMULATED = (
    Capability.STANDARD_USER,
    Capability.UAC,
    Capability.POWER_CUT,
    Capability.FIREWALL,
    Capability.RUNTIMES,
    Capability.LANGUAGE,
    Capability.THEME,
)


class WineLab(MachineLab):
    """Each instance has machines of its own, unless several are given the same `root`."""

    builds = BUILDS
    lacks_platforms = frozenset({"ARM64", "the .NET Framework"})
    lived_in = True
    remedy = "Use the Wine of Debian 12 or 13, and report this message."

    def __init__(
        self,
        announce: Callable[[str], None] = lambda message: None,
        *,
        root: Path | None = None,
        unconfined: bool = False,
        internet: bool = False,
    ) -> None:
        self._scratch = Scratch()
        try:
            require_space(self._scratch.path)
            host = examine(self._scratch.path, unconfined=unconfined)
            python, image = windows_python(announce), Image(host, announce)
            self._fingerprints = {each: seals.fingerprint(each) for each in (image.folder, python)}
        except BaseException:
            self._scratch.close()
            raise
        version = host.wine_version.split()[0].removeprefix("wine-")
        description = f"Wine {version}, not Windows" + ("; no sandbox" if unconfined else "")
        self._supplies = Supplies(host, image, python, internet, description)
        self.pool = Pool(self._supplies, self._scratch.path)
        super().__init__(
            "wine",
            description,
            {baseline: WineMachine(self.pool, baseline) for baseline in BASELINES},
            {
                **dict.fromkeys(_REAL, Support.REAL),
                **dict.fromkeys(_SIMULATED, Support.SIMULATED),
                **({Capability.INTERNET: Support.REAL} if internet else {}),
            },
            quirks=QUIRKS,
            claims=root,
            announce=announce,
        )

    def identity(self) -> str:
        host = self._supplies.host
        parts = (
            *map(seals.identity, self._fingerprints),
            *(host.wine_version, bool(host.bwrap), bool(host.overlay)),
            Path(proof.__file__).read_bytes(),
        )
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]

    def require_sound(self) -> None:
        """Machines read the cache as they run, so what they showed is void if it has changed."""
        for folder, fingerprint in self._fingerprints.items():
            if not folder.is_dir() or seals.fingerprint(folder) != fingerprint:
                raise LabError(f"{folder} changed during the run. Run again, which repairs it")

    def anticipate(self, baseline: str | None) -> None:
        self.pool.anticipate(baseline)

    def run(self, work: Work, lease: Lease, output: Path) -> LabRun:
        run = super().run(work, lease, output)
        if run.status != "OK":
            # The disk may be full, and the machine's removal is what frees it.
            self.pool.settle()
        return run

    def close(self) -> None:
        super().close()
        self.pool.close()
        self._scratch.close()
