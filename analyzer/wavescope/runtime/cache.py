"""A content-addressed cache in the user's cache folder. Whatever goes wrong with it is a miss, never an error."""

import hashlib
import os
import sys
import threading
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import msgspec

from wavescope import limits
from wavescope.data import RULES_DIR
from wavescope.version import VERSION

T = TypeVar("T")

_BLOCK_BYTES = 4096
_CHECKSUM_BYTES = 4
_PARSER_PACKAGES = ("tree_sitter", "tree_sitter_cpp", "tree_sitter_cuda")
# Tells backup tools to pass over the folder: https://bford.info/cachedir/
_CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"


def cache_key(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()


class Cache:
    """One file per entry, put in place by a rename, so runs and their workers share it without locks."""

    def __init__(self, folder: Path | None, salt: str = "") -> None:
        self._folder = folder
        self._salt = salt

    @classmethod
    def open(cls, enabled: bool) -> "Cache":
        if not enabled:
            return cls(None)
        try:
            folder = _cache_home() / "entries"
            if not folder.is_dir():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (folder / ".gitignore").write_text("*\n")
                (folder / "CACHEDIR.TAG").write_text(_CACHE_TAG)
            return cls(folder, _installation_stamp())
        except OSError:
            return cls(None)

    def get(self, key: str, shape: type[T]) -> T | None:
        if self._folder is None:
            return None
        name = cache_key(self._salt, key)
        file = os.path.join(self._folder, name)
        try:
            with open(file, "rb", buffering=0) as stream:
                stored = memoryview(stream.read())
            payload = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] != _checksum(name, payload):
                return None
            value = msgspec.msgpack.decode(payload, type=shape)
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            return None
        with suppress(OSError):
            os.utime(file)  # `trim` drops the least recently used
        return value

    def put(self, key: str, value: object) -> None:
        if self._folder is None:
            return
        try:
            payload = msgspec.msgpack.encode(value)
        except (OverflowError, RecursionError, UnicodeEncodeError):
            return
        name = cache_key(self._salt, key)
        file = os.path.join(self._folder, name)
        draft = f"{file}.{os.getpid()}.{threading.get_ident()}"
        try:
            with open(draft, "wb") as stream:
                stream.write(_checksum(name, payload) + payload)
            os.replace(draft, file)
            # The ledger grows by a byte for each block written, so one `stat` tells whether a trim is due.
            with open(os.path.join(self._folder, "ledger"), "ab", buffering=0) as ledger:
                ledger.write(b"." * _blocks(len(payload)))
        except OSError:
            with suppress(OSError):
                os.unlink(draft)

    def trim(self) -> None:
        """Drop the least recently used entries, if enough was written since the last trim to near the bound."""
        if self._folder is None:
            return
        most_blocks = limits.MAX_CACHE_BYTES // _BLOCK_BYTES
        headroom = most_blocks // 4
        ledger = self._folder / "ledger"
        with suppress(OSError):
            if ledger.stat().st_size > headroom:
                ledger.unlink()
                _evict(self._folder, keep_blocks=most_blocks - headroom)


def _cache_home() -> Path:
    if chosen := os.environ.get("WAVESCOPE_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("wavescope", appauthor=False)


def _checksum(name: str, payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_BYTES)


def _blocks(size: int) -> int:
    return size // _BLOCK_BYTES + 1


def _evict(folder: Path, keep_blocks: int) -> None:
    entries = []
    for file in folder.glob("[0-9a-f]" * 64 + "*"):
        with suppress(OSError):
            status = file.stat()
            entries.append((status.st_mtime_ns, status.st_size, file))
    for _, size, file in sorted(entries, reverse=True):
        keep_blocks -= _blocks(size)
        if keep_blocks < 0:
            with suppress(OSError):
                file.unlink()


def _files_in(top: Path) -> list[str]:
    return [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]


@cache
def _installation_stamp() -> str:
    """Changes with our code, rules and parsers. It reads contents, not times, which each install in CI resets."""
    parts: list[str | bytes] = [VERSION, sys.version]
    code = (file for file in _files_in(Path(__file__).parent.parent) if file.endswith(".py"))
    data = (file for file in _files_in(RULES_DIR) if not file.endswith(".md"))
    for file in sorted([*code, *data]):
        with suppress(OSError), open(file, "rb", buffering=0) as stream:
            parts += [os.path.basename(file), stream.read()]
    for package in _PARSER_PACKAGES:
        spec = find_spec(package)
        if spec and spec.origin:
            parts += sorted(str(file.stat().st_size) for file in Path(spec.origin).parent.glob("_binding*"))
    return cache_key(*parts)
