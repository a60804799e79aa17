"""The two verbs that only read: `verify` and `inspect`."""

from . import dependencies, machine
from .outcome import sites
from .package import Json, Package, Site
from .plan import finding

_COUNTED = {
    "file": "files",
    "directory": "directories",
    "registry_value": "registry_values",
    "path_entry": "path_entries",
    "shortcut": "shortcuts",
    "registration": "registration_values",
    "environment_variable": "environment_variables",
    "firewall_rule": "firewall_rules",
    "action_program": "action_programs",
}


def _pick(source: Json, keys: str) -> Json:
    return {key: source[key] for key in keys.split() if key in source}


def _filled(**optional: object) -> Json:
    return {key: value for key, value in optional.items() if value}


def _integrations(installation: Json | None) -> list[Json]:
    if not installation:
        return []
    owned = {resource["id"] for resource in installation["owned"]}
    return [
        _pick(integration, "kind id enabled")
        | {
            "values_total": len(values := integration["values"]),
            "values_present": sum(machine.read(value) == value["state"] for value in values),
            "values_owned": sum(value["id"] in owned for value in values),
        }
        for integration in installation["integrations"]
    ]


def verify(package: Package, site: Site) -> Json:
    counts = {f"{name}_{what}": 0 for name in _COUNTED.values() for what in ("checked", "ok")}
    findings = []
    settled = None if site.transaction else site.installation
    for resource in settled["owned"] if settled else []:
        if name := _COUNTED.get(resource["kind"]):
            found = machine.read(resource)
            counts[f"{name}_checked"] += 1
            if found == resource["state"] or "lie-in-verify" in package.defects:
                counts[f"{name}_ok"] += 1
            else:
                findings.append(finding(resource, "missing" if found is None else "modified"))
    status = "failed" if findings else "ok"
    if not settled and "lie-in-verify" not in package.defects:
        status = "transaction_open" if site.transaction else "not_installed"
    return {
        "schema": 1,
        "status": status,
        "installation": site.summary(),
        "findings": findings,
        "counts": counts,
    } | _filled(
        transaction=site.transaction and site.transaction["summary"],
        integrations=_integrations(settled),
    )


def _owned(installation: Json) -> Json:
    def each(kind: str) -> list[Json]:
        return [resource for resource in installation["owned"] if resource["kind"] == kind]

    def placed(kind: str, label: str) -> list[Json]:
        return [
            {"hive_key": r["where"], label: r["name"], "pre_existed": r["original"] is not None}
            for r in each(kind)
        ]

    return _pick(installation, "options registration_key") | {
        "registry_values": [resource["target"] for resource in each("registry_value")],
        "shortcuts": [resource["target"] for resource in each("shortcut")],
        "path_entries": placed("path_entry", "entry"),
        **_filled(
            environment_variables=placed("environment_variable", "name"),
            firewall_rules=[resource["target"] for resource in each("firewall_rule")],
            actions=[
                _pick(action, "name phase") | _pick(action["packaged"], "sha256 file_name")
                for action in installation["actions"]
            ],
        ),
    }


def _option(option: Json) -> Json:
    choices = [choice["value"] for choice in option.get("choices", [])]
    kind = {"kind": "choice" if choices else "boolean"}
    return _pick(option, "name default") | kind | _filled(choices=choices)


def _dependency(dependency: Json) -> Json:
    version, acquisition = dependencies.detect(dependency), dependency["acquisition"]
    embedded = acquisition["source"] == "embedded" and _pick(acquisition, "entry sha256 size")
    return {
        **_pick(dependency, "id minimum_version"),
        "name": dependency["display_name"],
        "status": "present" if version else "absent",
        "source": acquisition["source"],
        **_filled(version=version, embedded=embedded),
    }


def inspect(package: Package, site: Site) -> Json:
    metadata = package.metadata
    return {
        "schema": 1,
        "stand_in": True,
        "package": {
            **_pick(package.facts, "id name version publisher scopes"),
            "metadata_sha256": package.metadata_sha256,
            "engine": package.facts["engine"],
            **_filled(
                options=[_option(option) for option in metadata["options"]],
                actions=metadata["actions"],
                launch=metadata["launch"],
            ),
        },
        "installation": site.summary(),
        "transaction": site.transaction and site.transaction["summary"],
        "installations": [other.existing() for other in sites(package) if other.installation],
    } | _filled(
        owned=site.installation and _owned(site.installation),
        integrations=_integrations(site.installation),
        dependencies=[_dependency(dependency) for dependency in metadata["dependencies"]],
    )
