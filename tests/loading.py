"""Packages as a run would load them, for tests that start no run."""

from tigersetup_lab.installers import built_in
from tigersetup_lab.running.choose_package import Packages
from tigersetup_lab.running.settings import Settings
from tigersetup_lab.suite import plugin


def packages(**given):
    options = [*built_in.pytest_tigersetup_options(), *plugin.pytest_tigersetup_options()]
    return Packages(Settings.read(given, options), print)
