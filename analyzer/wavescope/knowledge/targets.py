"""The GPUs and ROCm releases that the rules know."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec import Struct

from wavescope.errors import WavescopeError
from wavescope.knowledge.loading import load_toml

Version = tuple[int, int]
Feature = Literal["textures", "sparse-matrix", "fp4", "clusters", "tensor-copy"]


class Target(Struct, frozen=True, cache_hash=True, forbid_unknown_fields=True):
    id: str
    product: str
    aliases: tuple[str, ...]
    family: str
    wave_size: int
    shared_memory_kib: int
    matrix: str
    fp8: Literal["OCP", "FNUZ", "software"]
    capability: Version
    features: tuple[Feature, ...]
    first_rocm: str = ""

    @property
    def shared_memory_bytes(self) -> int:
        return self.shared_memory_kib * 1024

    def facts(self) -> dict[str, str]:
        """What a porter needs to know of this GPU, ready to print."""
        return {
            "Wave size": str(self.wave_size),
            "Shared memory per block": f"{self.shared_memory_kib} KiB",
            "Matrix instructions": self.matrix,
            "FP8": self.fp8,
            "Reports compute capability": version_text(self.capability),
            "Textures": "yes" if "textures" in self.features else "no",
            "Clusters": "yes" if "clusters" in self.features else "no",
        }


class TargetTable(Struct, forbid_unknown_fields=True):
    sources: list[str]
    defaults: list[str]
    releases: dict[str, str]
    target: list[Target]


@cache
def target_table() -> TargetTable:
    return load_toml("targets.toml", TargetTable)


def all_targets() -> list[Target]:
    return target_table().target


def resolve_targets(names: Iterable[str]) -> tuple[Target, ...]:
    """Targets by gfx or product name, in the order given; the default ones for no names."""
    return tuple(dict.fromkeys(_find_target(name) for name in list(names) or target_table().defaults))


def _find_target(name: str) -> Target:
    spelling = re.sub(r"[\s_-]", "", name.lower())
    for target in all_targets():
        if spelling == target.id or spelling in target.aliases:
            return target
    known = ", ".join(f"{target.id} ({target.product})" for target in all_targets())
    raise WavescopeError(f"unknown target {name!r}; known targets: {known}")


def parse_version(text: str) -> Version:
    match = re.fullmatch(r"(\d{1,4})(?:\.(\d{1,4}))?(?:\.\d+)*", text.strip())
    if not match:
        raise WavescopeError(f"{text!r} is not a ROCm version; write it like 7.2")
    return int(match[1]), int(match[2] or 0)


def version_text(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


def resolve_rocm(text: str | None) -> Version:
    """A release that the rules know; the newest for `None`."""
    releases = [parse_version(release) for release in target_table().releases]
    version = parse_version(text) if text else releases[-1]
    if version not in releases:
        raise WavescopeError(f"unknown ROCm version {text!r}; known versions: {', '.join(target_table().releases)}")
    return version


def hip_version(rocm: Version) -> Version:
    return parse_version(target_table().releases[version_text(rocm)])


def within_releases(rocm: Version, since: str = "", before: str = "") -> bool:
    """Whether a fact that holds from `since` up to, but not in, `before` holds for this release."""
    return (not since or rocm >= parse_version(since)) and (not before or rocm < parse_version(before))
