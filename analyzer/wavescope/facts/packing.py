"""Holds the code of large files compressed. A tree may have thousands of generated ones, and needs few at a time."""

import zlib
from functools import lru_cache

from wavescope.facts.schema import FileFacts

_LARGE_FILE = 100_000  # characters
_MOST_UNPACKED = 256  # files


def packed(facts: FileFacts) -> FileFacts:
    if len(facts.code) > _LARGE_FILE:
        facts.code, facts.packed_code = "", zlib.compress(facts.code.encode(), level=1)
    return facts


@lru_cache(maxsize=_MOST_UNPACKED)
def unpack(packed_code: bytes) -> str:
    return zlib.decompress(packed_code).decode()
