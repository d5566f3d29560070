"""What HIPIFY does not rename, though ROCm has it: `rules/hipify.toml`."""

from functools import cache

from msgspec import Struct

from wavescope.knowledge.loading import load_toml


class Leftover(Struct, frozen=True, forbid_unknown_fields=True):
    subject: str
    effect: str
    fix: str
    headers: str = ""  # a pattern
    names: tuple[str, ...] = ()
    renamed_by_pytorch: bool = False


class HipifyTable(Struct, forbid_unknown_fields=True):
    sources: list[str]
    pytorch_folders: tuple[str, ...]
    pytorch_macros: dict[str, str]
    leftover: list[Leftover]


@cache
def hipify_table() -> HipifyTable:
    return load_toml("hipify.toml", HipifyTable)
