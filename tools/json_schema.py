"""Writes the JSON schemas in docs/ from the model. Run it after changing the model: python -m tools.json_schema"""

import inspect
import json
import re
from pathlib import Path
from typing import Any

import msgspec

from wavescope import model

DOCS = Path(__file__).resolve().parent.parent / "docs"
SCHEMAS = {DOCS / "audit.schema.json": model.Audit, DOCS / "portfolio.schema.json": model.Portfolio}

_COMMENTED_FIELD = re.compile(r"^    (\w+): .*?  # (.*)$", re.MULTILINE)

# The model gives these a default for its own convenience, but every audit has them.
_ALWAYS_PRESENT = {
    "Audit": ["schema_version"],
    "Portfolio": ["schema_version"],
    "Finding": ["fingerprint", "kernels"],
    "Kernel": ["targets"],
    "Coverage": ["files", "skipped"],
}
_STRUCTS = {
    each.__name__: each for each in msgspec.Struct.__subclasses__() if each.__module__.startswith(model.__name__)
}


def schema_text(root: type) -> str:
    schema = msgspec.json.schema(root)
    for name, definition in schema["$defs"].items():
        _refine(name, definition)
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"wavescope {root.__name__.lower()}"}
    return json.dumps(header | schema, indent=2) + "\n"


def _refine(name: str, definition: dict[str, Any]) -> None:
    """Add what the types do not say: the comments beside the fields, and the bounds."""
    properties = definition["properties"]
    for field, comment in _COMMENTED_FIELD.findall(inspect.getsource(_STRUCTS[name])):
        properties[field]["description"] = comment
    for field in properties.keys() & {"line", "end_line", "column", "end_column"}:
        properties[field]["minimum"] = 1
    if "locations" in properties:
        properties["locations"]["minItems"] = 1
    if "schema_version" in properties:
        properties["schema_version"]["const"] = model.SCHEMA_VERSION
    definition["required"] = sorted({*definition["required"], *_ALWAYS_PRESENT.get(name, [])})


def main() -> None:
    for file, root in SCHEMAS.items():
        file.write_text(schema_text(root), encoding="utf-8")


if __name__ == "__main__":
    main()
