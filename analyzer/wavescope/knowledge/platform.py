"""Predefined macros, build switches and attribute macros: `rules/platform.toml`."""

from functools import cache

from msgspec import Struct

from wavescope.knowledge.loading import load_toml


class PlatformMacros(Struct, forbid_unknown_fields=True):
    amd: list[str]
    amd_device: list[str]
    wavefront_size: list[str]
    amd_pattern: str
    nvidia_pattern: str
    amd_switch: str
    cuda_switch: str
    other_pattern: str


class PlatformValues(Struct, forbid_unknown_fields=True):
    both: dict[str, int]
    likely: dict[str, int]
    nvidia: dict[str, int]
    nvidia_device: dict[str, int]


class AttributeMacros(Struct, forbid_unknown_fields=True):
    with_arguments: list[str]
    plain: dict[str, list[str]]  # the execution spaces that each one means


class Platform(Struct, forbid_unknown_fields=True):
    sources: list[str]
    gpu_markers: list[str]
    macros: PlatformMacros
    values: PlatformValues
    attributes: AttributeMacros


@cache
def platform() -> Platform:
    return load_toml("platform.toml", Platform)
