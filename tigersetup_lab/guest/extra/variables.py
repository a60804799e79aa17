"""Change a stored environment variable, as other software would."""

from typing import Any

from .. import registry
from ..context import Context


def append(context: Context, *, key: str, variable: str, text: str) -> dict[str, Any]:
    """Only `text` is expanded; what was there keeps its placeholders."""
    added = context.expand(text)
    data = (registry.data(context, key, variable) or "") + added
    registry.write(context, key=key, value=variable, type="REG_EXPAND_SZ", data=data)
    return {"text": added}
