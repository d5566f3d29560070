"""Writes a result file whole or not at all."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from wavescope.errors import WavescopeError

_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd")
_STANDARD_STREAMS = ("/dev/stdout", "/dev/stderr")


def write_whole(path: Path, parts: Iterable[str]) -> None:
    """Write UTF-8. On failure an earlier file of that name stays as it was."""
    data = (part.encode("utf-8", "backslashreplace") for part in parts)
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.writelines(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise WavescopeError(f"cannot write {path}: {error.strerror or error}") from error


def _is_stream(path: Path) -> bool:
    # A descriptor may lead to a regular file, but the shell that opened it would not see a replacement.
    if str(path) in _STANDARD_STREAMS or str(path.parent) in _DESCRIPTOR_FOLDERS:
        return True
    try:
        return not stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return False


def _replace(file: Path, data: Iterable[bytes]) -> None:
    draft = file.with_name(f".wavescope-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                draft.chmod(stat.S_IMODE(file.stat().st_mode))
            stream.writelines(data)
            stream.flush()
            os.fsync(stream.fileno())  # some file systems report a full disk only now
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
