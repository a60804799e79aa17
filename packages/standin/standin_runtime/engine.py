"""The loader's child: reads the command line, does the work and prints one document."""

import json
import sys

from . import process, simulation
from .outcome import blank_outcome, choose_site, elevate, failed, needs_elevation, resolve_options
from .package import Json, Package
from .request import USAGE, Failure, Request, UsageError


def _serve(request: Request, package: Package) -> Json:
    site = choose_site(package, request.scope, request.verb)
    # Each branch imports its own modules, because they are compiled on every run.
    if request.verb in ("verify", "inspect"):
        from . import status

        return (status.verify if request.verb == "verify" else status.inspect)(package, site)
    if package.is_uninstaller and request.verb != "uninstall":
        raise Failure("payload_unavailable", "The uninstaller has no files to install.")
    if request.install_root and not request.install_root.is_absolute():
        raise Failure("install_root_invalid", f"{request.install_root} is not absolute.")
    resolve_options(package, site, request.options)
    if not request.quiet:
        from .wizard.flow import Wizard

        return Wizard(request, package, site).show()
    if needs_elevation(site.scope):
        return elevate(request, request.for_elevated_child(site.scope), lambda: None)
    from .run import Run

    return Run(request, package, site).perform()


def _as_text(document: Json) -> str:
    lines = [document.get("message") or document.get("status") or json.dumps(document, indent=2)]
    lines += [f"{finding['code']}: {finding['path']}" for finding in document.get("findings", [])]
    return "\n".join([*lines, f"log: {document['log']}"] if document.get("log") else lines)


def main() -> int:
    arguments = process.arguments()
    simulation.announce(arguments)
    try:
        request = Request(arguments or ["--help"])
    except UsageError as error:
        print(f"error: {error}\n{USAGE}", file=sys.stderr)
        return 2
    if request.verb == "notices":
        print("This is the TigerSetup stand-in, a test fixture. It contains no third-party code.")
        return 0
    package = Package(request.package)
    request.verb = request.verb or ("uninstall" if package.is_uninstaller else "install")
    try:
        document = _serve(request, package)
    except Failure as failure:
        document = blank_outcome() | failed(failure)
    if request.elevated_result:
        request.elevated_result.write_text(json.dumps(document), "utf-8")
    elif request.json:
        print(json.dumps(document, indent=2))
    elif request.quiet or request.verb in ("verify", "inspect"):
        print(_as_text(document))
    return int(document.get("exit_code", document.get("status", "ok") != "ok"))
