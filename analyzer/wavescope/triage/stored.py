"""Opens an audit that was saved as JSON."""

from pathlib import Path
from typing import TypeVar

import msgspec

from wavescope.decoding import read_text
from wavescope.errors import WavescopeError
from wavescope.model import SCHEMA_VERSION, Audit

T = TypeVar("T")

_REMEDY = "write one with `wavescope audit --format json --output FILE`"


class _Header(msgspec.Struct):
    schema_version: int


def load_audit(path: str | Path) -> Audit:
    """Anything but a whole audit of a schema that this release knows is an error, never an empty audit."""
    text = read_text(Path(path))
    version = _decode(path, text, _Header).schema_version
    if version > SCHEMA_VERSION:
        raise WavescopeError(
            f"{path}: schema version {version} is newer than this wavescope reads ({SCHEMA_VERSION}); upgrade wavescope"
        )
    if version < 1:
        raise _damaged(path, f"there is no schema version {version}")
    audit = _decode(path, text, Audit)
    if not audit.targets:
        raise _damaged(path, "it has no targets")
    fixed = audit.comparison.fixed if audit.comparison else []
    for finding in (*audit.findings, *fixed):
        if not finding.locations:
            raise _damaged(path, f"a finding of {finding.rule!r} has no location")
    return audit


def _decode(path: str | Path, text: str, shape: type[T]) -> T:
    if not text.strip():
        raise _damaged(path, "the file is empty")
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise _damaged(path, str(error)) from error


def _damaged(path: str | Path, cause: str) -> WavescopeError:
    return WavescopeError(f"{path}: damaged, or not a wavescope audit: {cause}; {_REMEDY}")
