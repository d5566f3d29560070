"""What CUDA offers to device code and HIP does not: `rules/arch/features.toml`."""

from functools import cache

from msgspec import Struct

from wavescope.knowledge.loading import load_toml
from wavescope.knowledge.targets import Feature, Target, Version, within_releases
from wavescope.model import Work


class DeviceFeature(Struct, frozen=True, forbid_unknown_fields=True):
    rule: str
    subject: str
    fix: str = ""
    work: Work | None = None
    calls: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    group_names: tuple[str, ...] = ()
    group_methods: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    before: str = ""
    hardware: Feature | None = None
    enabled_by: str = ""

    def is_missing(self, target: Target, rocm: Version) -> bool:
        if self.hardware is None:
            return within_releases(rocm, before=self.before)
        return self.hardware not in target.features or (bool(self.before) and within_releases(rocm, before=self.before))


class Overload(Struct, frozen=True, forbid_unknown_fields=True):
    calls: tuple[str, ...]
    types: tuple[str, ...]
    only: bool = False  # `types` are those that HIP has, not those that it lacks
    before: str = ""
    fix: str = ""


class Provided(Struct, frozen=True, forbid_unknown_fields=True):
    calls: tuple[str, ...]
    parameters: str  # with `T` for each of `types`
    types: tuple[str, ...] = ("",)
    since: str = ""
    fix: str = ""

    def signatures(self) -> list[str]:
        return [self.parameters.replace("T", each) for each in self.types]


class Fp8(Struct, forbid_unknown_fields=True):
    nvidia_names: str
    nvidia_types: str
    fnuz_names: str
    ocp_names: str
    format_macros: dict[str, str]
    ocp_limit: int
    fnuz_limits: list[int]


class Capability(Struct, forbid_unknown_fields=True):
    property_types: frozenset[str]
    property_getters: frozenset[str]
    attributes: list[str]
    getters: list[str]
    first_telling_generation: int
    first_unmatched_generation: Version


class FeatureTable(Struct, forbid_unknown_fields=True):
    sources: list[str]
    feature: list[DeviceFeature]
    overload: list[Overload]
    provided: list[Provided]
    fp8: Fp8
    capability: Capability


@cache
def feature_table() -> FeatureTable:
    return load_toml("arch/features.toml", FeatureTable)
