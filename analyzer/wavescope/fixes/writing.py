"""Writes all changed files, or none."""

import os
import shutil
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from wavescope.errors import WavescopeError
from wavescope.model.repair import FileChange

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def write_all(root: Path, changes: Sequence[FileChange]) -> None:
    """New contents and copies of the old are written beside the files first. Then only renames are left."""
    with _stops_deferred() as stops, ExitStack() as leftovers:
        drafts, backups = {}, {}
        try:
            for change in changes:
                drafts[change] = _draft(root / change.path, change.after, leftovers)
                if change.before is not None:
                    backups[change] = _draft(root / change.path, change.before, leftovers, is_backup=True)
            for change in changes:
                _check_unchanged(root, change)
        except OSError as error:
            raise WavescopeError(f"cannot write {change.path}: {error.strerror}; no file was changed") from error
        if not stops:
            _put_in_place(root, drafts, backups)


@contextmanager
def _stops_deferred() -> Iterator[list[int]]:
    """Ctrl-C and its kin are noted, and take effect at the end."""
    received: list[int] = []
    heeded = [stop for stop in _STOPS if signal.getsignal(stop) != signal.SIG_IGN]
    handlers = {stop: signal.signal(stop, lambda number, _: received.append(number)) for stop in heeded}
    try:
        yield received
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        for number in received[:1]:
            signal.raise_signal(number)


def _draft(file: Path, data: bytes, leftovers: ExitStack, is_backup: bool = False) -> Path:
    draft = file.with_name(f".wavescope-{os.urandom(6).hex()}.tmp")
    with draft.open("xb") as stream:
        leftovers.callback(draft.unlink, missing_ok=True)
        if exists := file.exists():
            shutil.copymode(file, draft)  # before it holds anything that others may not read
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())  # some file systems report a full disk only now
    if exists:
        with suppress(PermissionError):  # only root may give a file away
            os.chown(draft, file.stat().st_uid, file.stat().st_gid)
        shutil.copystat(file, draft)
        if not is_backup:
            os.utime(draft)  # or make would not see the change
    return draft


def _check_unchanged(root: Path, change: FileChange) -> None:
    file = root / change.path
    is_same = os.path.realpath(file) == str(file) and (
        not os.path.lexists(file) if change.before is None else file.is_file() and file.read_bytes() == change.before
    )
    if not is_same:
        raise WavescopeError(f"{change.path} has changed since it was read; no file was changed")


def _put_in_place(root: Path, drafts: dict[FileChange, Path], backups: dict[FileChange, Path]) -> None:
    done = []
    try:
        for change, draft in drafts.items():
            done.append(change)
            os.replace(draft, root / change.path)
    except BaseException as error:
        for each in (each for each in done if not drafts[each].exists()):
            if each in backups:
                os.replace(backups[each], root / each.path)
            else:
                (root / each.path).unlink()
        if isinstance(error, OSError):
            raise WavescopeError(f"cannot write {done[-1].path}: {error.strerror}; no file was changed") from error
        raise
