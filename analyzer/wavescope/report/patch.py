"""Changed files as a unified diff that `git apply` and `patch -p1` take."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import diff_bytes, unified_diff

from wavescope.model.repair import FileChange

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def unified_patch(changes: Iterable[FileChange], prefix: str = "") -> Iterator[bytes]:
    """Its lines, as git writes them. `prefix` leads from the top of the repository to the audited folder."""
    for change in changes:
        path = f"{prefix}/{change.path}" if prefix else change.path
        old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
        end = b"\t\n" if " " in path else b"\n"
        yield b"diff --git %b %b\n" % (old, new)
        yield from [b"new file mode 100644\n", b"--- /dev/null\n"] if change.before is None else [b"--- " + old + end]
        yield b"+++ " + new + end
        lines = diff_bytes(unified_diff, _LINE.findall(change.before or b""), _LINE.findall(change.after))
        for line in list(lines)[2:]:
            yield from [line] if line.endswith(b"\n") else [line + b"\n", b"\\ No newline at end of file\n"]


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%b"' % escaped
