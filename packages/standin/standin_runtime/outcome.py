"""What the silent run and the wizard share: scope, options, elevation and the outcome's shape."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from . import process, simulation
from .package import Json, Package, Site
from .request import Failure, Request


def blank_outcome() -> Json:
    unset = dict.fromkeys(("installation", "transaction", "recovery", "log"))
    return {"schema": 1, "exit_code": 0, "reboot_required": False, "duration_ms": 0, **unset}


def failed(failure: Failure) -> Json:
    """The keys of an outcome that a failure decides."""
    verdict = {"outcome": "failed", "code": failure.code, "exit_code": failure.exit_code}
    cancelled = {"outcome": "cancelled"} if failure.code == "cancelled" else {}
    return verdict | {"message": str(failure)} | failure.details | cancelled


def sites(package: Package) -> list[Site]:
    return [Site(package, scope) for scope in package.facts["scopes"]]


def choose_site(package: Package, scope: str | None, verb: str) -> Site:
    declared = sites(package)
    used = [site for site in declared if site.installation or site.transaction]
    existing = [site.existing() for site in declared if site.installation]
    if scope is None:
        if owner := [site for site in declared if site.state == package.path.parent]:
            return owner[0]
        if len(used) > 1:
            message = f"{package.name} is installed in both scopes; pass --scope."
            raise Failure("scope_ambiguous", message, existing_installations=existing)
        return (used or declared)[0]
    site = next((site for site in declared if site.scope == scope), None)
    if site is None:
        raise Failure("scope_unsupported", f"{package.name} has no {scope} scope.")
    if verb == "install" and existing and not site.installation:
        message = f"{package.name} is already installed in the other scope."
        raise Failure("scope_conflict", message, existing_installations=existing)
    return site


def resolve_options(package: Package, site: Site, requested: dict[str, str]) -> Json:
    """The request beats the recorded value, which beats the default."""
    declared = {option["name"]: option for option in package.metadata["options"]}
    remembers = "forget-options" not in package.defects
    recorded = site.installation["options"] if site.installation and remembers else {}
    options = {name: recorded.get(name, option["default"]) for name, option in declared.items()}
    for name, text in requested.items():
        if name not in declared:
            raise Failure("option_unknown", f"There is no option {name!r}.")
        values: Json = {"on": True, "off": False, "true": True, "false": False}
        if choices := declared[name].get("choices"):
            values = {choice["value"]: choice["value"] for choice in choices}
        if text not in values:
            raise Failure("option_value_invalid", f"{name} takes {list(values)}, not {text!r}.")
        options[name] = values[text]
    return options


def needs_elevation(scope: str) -> bool:
    return scope == "machine" and not simulation.is_elevated()


def elevate(request: Request, arguments: list[str], on_approval: Callable[[], None]) -> Json:
    """Run the package again, elevated, and return the outcome that it hands back."""
    if not simulation.is_served():
        raise Failure("elevation_required", "This needs an administrator, and none can be asked.")
    result = Path(sys.executable).parent.with_name(f"elevated-{os.getpid()}.json")
    arguments = [*arguments, "--elevated-result", str(result)]
    environment = simulation.prompt(str(request.package), arguments)
    if environment is None:
        raise Failure("elevation_refused", "Administrator approval was refused.")
    on_approval()
    exit_code = process.Child(process.join([str(request.package), *arguments]), environment).wait()
    if not result.exists():
        raise Failure("elevated_run_failed", f"The elevated run exited with {exit_code}.")
    outcome: Json = json.loads(result.read_bytes())
    result.unlink()
    return outcome
