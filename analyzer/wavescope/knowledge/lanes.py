"""Cross-lane operations, names of the wave size, and ways to launch: `rules/lanes.toml`."""

from functools import cache
from typing import Literal

from msgspec import Struct

from wavescope.knowledge.loading import load_toml

Operation = Literal["index", "up", "down", "xor", "first", "ballot", "match", "lanes", "vote", "reduce", "barrier"]


class Intrinsic(Struct, frozen=True, forbid_unknown_fields=True):
    operation: Operation
    parameters: tuple[Literal["mask", "value", "source", "width"], ...] = ()
    combines: str = ""  # which vote, reduction or lane mask it is
    width_in_template: bool = False


class Lanes(Struct, forbid_unknown_fields=True):
    sources: list[str]
    runtime_width: frozenset[str]
    constant_width: frozenset[str]
    device_only_constants: frozenset[str]
    width_functions: frozenset[str]
    width_attributes: frozenset[str]
    lane_functions: frozenset[str]
    group_names: frozenset[str]
    transposing_classes: frozenset[str]
    shared_limit_queries: frozenset[str]
    wave32_words: tuple[str, ...]
    constants: dict[str, int]
    warp_classes: dict[str, int]
    intrinsics: dict[str, Intrinsic]
    bit_functions: dict[str, str]
    launches: dict[str, list[str]]
    shape_fields: dict[str, str]
    device_properties: dict[str, int]

    def width_names(self) -> frozenset[str]:
        return self.runtime_width | self.constant_width | self.width_functions | self.width_attributes

    def masked_intrinsics(self) -> list[str]:
        return [name for name, intrinsic in self.intrinsics.items() if "mask" in intrinsic.parameters]


@cache
def lanes() -> Lanes:
    return load_toml("lanes.toml", Lanes)
