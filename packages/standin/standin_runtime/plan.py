"""Compares what is wanted with what is owned and what is there, and lists the operations.

An operation is a resource with a `verb`, and its states `before` and `after`. A kept resource is an
operation too, with the verb `keep`, because it uses up a sequence number.
"""

from . import machine
from .package import Json

_CREATING_VERBS = {
    "file": "install",
    "directory": "create",
    "key": "create",
    "value": "set",
    "path": "add",
}
_LEFT_BY_DEFECT = {
    "leave-key": ("registry_key",),
    "leave-registration": ("registration", "registration_key"),
    "leave-path": ("path_entry",),
    "leave-shortcut": ("shortcut",),
    "leave-firewall-rule": ("firewall_rule",),
}


def finding(resource: Json, condition: str) -> Json:
    path = resource["where"] if resource["store"] in ("file", "directory") else resource["target"]
    return {"code": f"{resource['kind']}_{condition}", "path": path}


class Plan:
    def __init__(self, kind: str, owned: list[Json], defects: list[str]) -> None:
        self.kind, self.defects = kind, defects
        self.operations: list[Json] = []
        self.findings: list[Json] = []
        self.owned: list[Json] = []
        self._previous = {resource["id"]: resource for resource in owned}

    def _add(self, verb: str, resource: Json, before: object = None, after: object = None) -> None:
        position = {"sequence": len(self.operations) + 1, "verb": verb}
        self.operations.append(resource | position | {"before": before, "after": after})

    def run(self, actions: list[Json], phase: str) -> None:
        for action in actions:
            due = action["phase"] == phase and self.kind in action["run_on"]
            if due and "skip-actions" not in self.defects:
                step = {"kind": "action", "store": "action", "target": action["name"]}
                self._add("run", step | {"action": action})

    def provide(self, resources: list[Json]) -> None:
        files = [resource for resource in resources if resource["kind"] == "file"]
        skipped = files[-1:] if "skip-file" in self.defects else []
        for resource in resources:
            found, previous = machine.read(resource), self._previous.get(resource["id"])
            if resource["store"] == "path" and "duplicate-path" in self.defects and not previous:
                found, resource = None, resource | {"duplicate": True}
            # `original` is what removal puts back. A folder or key that was there stays.
            original = previous["original"] if previous and found is not None else found
            if previous and resource["store"] == "value":
                original = previous["original"]
            record = {key: value for key, value in resource.items() if key != "content"}
            self.owned.append(record | {"original": original})
            if found == resource["state"] or resource in skipped:
                self._add("keep", resource)
            elif previous and self._respects_edit(previous, found):
                self.findings.append(finding(resource, "modified_preserved"))
                self._add("keep", resource)
            else:
                if self.kind == "repair" and resource["kind"] == "file":
                    self.findings.append(finding(resource, "repaired"))
                self._add(_CREATING_VERBS[resource["store"]], resource, found, resource["state"])

    def _respects_edit(self, previous: Json, found: object) -> bool:
        edited = found not in (None, previous["state"])
        always_rewritten = previous["kind"] in ("file", "registration", "action_program")
        return edited and not always_rewritten and self.kind != "repair"

    def retire(self, wanted: list[Json]) -> None:
        """Remove what is owned and no longer wanted, in reverse order."""
        staying = {resource["id"] for resource in wanted}
        leaving = [owned for owned in self._previous.values() if owned["id"] not in staying]
        left = {kind for defect in self.defects for kind in _LEFT_BY_DEFECT.get(defect, ())}
        if self.kind == "uninstall":
            # The stored programs go with the state directory, after the last action has run.
            leaving = [owned for owned in leaving if owned["kind"] not in (*left, "action_program")]
            if "leave-file" in self.defects:
                leaving.remove(next(owned for owned in leaving if owned["kind"] == "file"))
        for resource in reversed(leaving):
            self._remove(resource)

    def _remove(self, resource: Json) -> None:
        if resource["original"] is True:
            return
        found = machine.read(resource)
        restores = resource["store"] == "value" and "no-restore" not in self.defects
        edited = found != resource["state"] and resource["kind"] != "registration"
        if found is None:
            self.findings.append(finding(resource, "missing"))
        elif edited and "delete-modified" not in self.defects:
            self.findings.append(finding(resource, "modified_preserved"))
        else:
            self._add("remove", resource, found, resource["original"] if restores else None)
