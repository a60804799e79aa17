"""Runtimes: how they are detected and downloaded, and the wait for name resolution."""

import json
import socket
from unittest.mock import MagicMock

import pytest
from loading import packages
from support import ROOT

from tigersetup_lab.installers.matrix import Dependency
from tigersetup_lab.installers.tigersetup.runtimes import downloaded_runtimes
from tigersetup_lab.suite.common.runtimes import _detection

DOTNET = "Microsoft.DotNet.DesktopRuntime.10"


def test_upstream_a_detector_pattern_is_an_expression_and_the_files_a_wildcard(guest, context):
    declared = downloaded_runtimes(packages(package="standin-viewer").named.contents)[DOTNET]
    rule = {"kind": "directory", "path": r"C:\dotnet", "pattern": "10.?.*"}
    stated = Dependency(url="", file="", detect=rule)
    for version in ("10.0.1", "110.0.1", "100"):
        (context.work / "dotnet" / version / "bin").mkdir(parents=True)

    assert declared.detect.pattern == r"10\..*"
    for runtime in (declared, stated):
        asked = _detection(DOTNET, runtime).request()["parameters"] | {"path": "dotnet"}
        assert guest("extra.runtimes").detect(context, **asked)["versions"] == ["10.0.1"]


def test_upstream_a_download_waits_for_dns_and_is_powershells(guest, context, monkeypatch):
    resolve = MagicMock(side_effect=[socket.gaierror(), socket.gaierror(), ["an address"]])
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    context.relay, url = MagicMock(), "https://vendor.invalid/runtime.exe"

    guest("extra.runtimes").download(context, url=url, path="runtime.exe", timeout_seconds=60)

    assert resolve.call_count == 3
    context.relay.assert_called_once_with(
        "Invoke-WebRequest", Uri=url, OutFile=str(context.path("runtime.exe")), UseBasicParsing=True
    )


@pytest.fixture
def run_m1(double, tmp_path):
    """The scripted installer downloads from a vendor, and fails unless names resolve."""
    matrix = json.loads((ROOT / "packages/standin-viewer/lab-matrix.json").read_bytes())
    matrix["dependencies"][DOTNET]["url"] = "https://vendor.invalid/runtime.exe"
    (file := tmp_path / "lab-matrix.json").write_text(json.dumps(matrix))
    double.answer("runtimes.detect", lambda asked: {"name": asked["name"], "versions": ["10.0"]})
    double.scenario(
        "Installer",
        lambda call: [{"name": "Installs", "status": "PASS" if double.resolves_names else "FAIL"}],
    )
    options = ("--lab-package=standin-viewer", f"--lab-matrix={file}", "--lab-rows=M1")
    return lambda: double.run_rows("rows/matrix", *options)


def test_upstream_an_installer_that_downloads_is_not_blamed_for_late_dns(double, run_m1):
    double.answer("runtimes.await_name", lambda asked: {"path": asked["url"]})

    assert run_m1().statuses == {"M1": "PASS"}


def test_upstream_dns_that_never_comes_is_the_labs_fault(double, run_m1):
    double.answer("runtimes.await_name", OSError("could not resolve vendor.invalid"))

    (failed,) = run_m1().checks("M1")

    assert (failed["code"], failed["about"]) == ("network.lab.evidence", "lab")
    assert double.calls_of("Installer") == []
