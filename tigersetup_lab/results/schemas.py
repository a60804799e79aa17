"""JSON Schemas of the files that users write and keep.

``python -m tigersetup_lab.results.schemas`` writes them again from the models.
"""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

FOLDER = Path(__file__).parent.parent / "schemas"


def generate() -> dict[str, dict[str, Any]]:
    from pydantic import TypeAdapter

    from ..installers.matrix import Matrix
    from .record import MachineChanges, RowRecord, SummaryLine

    models: dict[str, Any] = {
        "row": RowRecord,
        "summary": list[SummaryLine],
        "changes": MachineChanges,
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        name: dialect | TypeAdapter(model).json_schema()
        for name, model in {**models, "lab-matrix": Matrix}.items()
    }


@cache
def validator(name: str) -> "Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads((FOLDER / f"{name}.schema.json").read_bytes()))


if __name__ == "__main__":
    for name, schema in generate().items():
        (FOLDER / f"{name}.schema.json").write_bytes(json.dumps(schema, indent=2).encode() + b"\n")
