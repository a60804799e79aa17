"""Wine's `Machine`. To restore it is to take a new instance, which has usually booted already."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

from ...evidence.base import Probe, Upload
from ..contract import Conditions
from ..jobs import Answer
from .instance import Instance, Supplies


class Pool:
    """Boots the next instance in advance, and removes used ones in the background."""

    def __init__(self, supplies: Supplies, folder: Path) -> None:
        self.spare: Instance | None = None
        self._supplies, self._folder = supplies, folder
        self._wanted_next: str | None = None
        self._numbers = count()
        self._janitor = ThreadPoolExecutor(max_workers=1)

    def anticipate(self, baseline: str | None) -> None:
        self._wanted_next = baseline
        # A spare that there is may be this row's, so it stays until the row has its machine.
        if not self.spare:
            self._renew_spare()

    def take(self, baseline: str, conditions: Conditions) -> Instance:
        if self.spare and self.spare.boots_as(baseline, conditions):
            instance, self.spare = self.spare, None
        else:
            instance = self._boot(baseline, conditions)
        self._renew_spare()
        return instance

    def retire(self, instance: Instance) -> None:
        # The next instance starts before this one is gone.
        instance.core.release()
        self._janitor.submit(instance.discard)

    def settle(self) -> None:
        """Wait until the retired instances are gone."""
        self._janitor.submit(lambda: None).result()

    def close(self) -> None:
        if self.spare:
            self.spare.discard()
        self._janitor.shutdown()

    def _renew_spare(self) -> None:
        if self.spare and self._wanted_next not in (None, self.spare.baseline):
            self.retire(self.spare)
            self.spare = None
        if self._wanted_next and not self.spare:
            self.spare = self._boot(self._wanted_next, Conditions())

    def _boot(self, baseline: str, conditions: Conditions) -> Instance:
        # Always from the caller's thread: a sandbox dies with the thread that started it.
        folder = self._folder / f"machine-{next(self._numbers)}"
        return Instance(self._supplies, folder, baseline, conditions)


class WineMachine:
    def __init__(self, pool: Pool, baseline: str) -> None:
        self._pool, self._baseline = pool, baseline
        self._instance: Instance | None = None

    @property
    def instance(self) -> Instance:
        assert self._instance
        return self._instance

    def restore(self, conditions: Conditions) -> None:
        self.discard()
        self._instance = self._pool.take(self._baseline, conditions)

    def adapt(self, conditions: Conditions) -> dict[str, Any]:
        self.instance.adapt(conditions)
        return self.instance.measure()

    def put(self, upload: Upload) -> None:
        self.instance.put(upload)

    def perform(self, probe: Probe) -> Answer:
        return self.instance.perform(probe)

    def restart(self) -> None:
        self.instance.restart()

    def cut_power(self) -> None:
        self.instance.cut_power()

    def discard(self) -> None:
        if self._instance:
            self._pool.retire(self._instance)
        self._instance = None
