"""The JSON format: the model as it is. docs/json.md describes it."""

import re
from collections.abc import Iterator

import msgspec

# Escaped without loss, so that JSON printed to a terminal or a CI log stays inert: C1 controls, bidi and other
# invisible marks, and the bracket of a runner's `##[command]`. JSON itself escapes the C0 controls.
_ACTIVE_CHARACTER = re.compile("[\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")
_COMMANDS = ("##[", "##vso[")
_INDENT = "  "
_ITEMS_PER_PART = 100


def render_json(value: object) -> str:
    """An audit, another part of the model, or plain data."""
    return _formatted(value, "") + "\n"


def json_in_parts(record: msgspec.Struct) -> Iterator[str]:
    """The same text as `render_json`, a little at a time: the audit of a generated tree can run to a gigabyte."""
    for number, (name, value) in enumerate(msgspec.structs.asdict(record).items()):
        yield f'{"," if number else "{"}\n{_INDENT}"{name}": '
        if not isinstance(value, list) or not value:
            yield _formatted(value, _INDENT)
            continue
        for start in range(0, len(value), _ITEMS_PER_PART):
            items = _formatted(value[start : start + _ITEMS_PER_PART], _INDENT)
            yield ("," if start else "[") + items.removeprefix("[").removesuffix(f"\n{_INDENT}]")
        yield f"\n{_INDENT}]"
    yield "\n}\n"


def _formatted(value: object, margin: str) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=len(_INDENT)).decode().replace("\n", f"\n{margin}")
    if not text.isascii():
        text = _ACTIVE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    for command in _COMMANDS:
        text = text.replace(command, command.replace("[", "\\u005b"))
    return text
