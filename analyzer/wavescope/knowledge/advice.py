"""Every fix that the tables hold, and the names of code that each one recommends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.knowledge.features import feature_table
from wavescope.knowledge.hipify import hipify_table
from wavescope.knowledge.libraries import all_libraries, shared_remarks
from wavescope.knowledge.ptx import ptx_table
from wavescope.knowledge.rules import all_rules
from wavescope.knowledge.strictness import strictness
from wavescope.knowledge.targets import all_targets

# What only code would be called: `__smid`, `warpSize`, `thrust::hip`, `HIP_FP8_TYPE_OCP`, `make_uint3`.
_CODE_NAME = re.compile(r"(?:(?<![\w-])|(?<=-D))(?:\w+::[\w:]*\w|__\w+|[a-z]+[A-Z]\w*|[A-Za-z]\w*_\w+)\b(?![./]\w)")
_QUOTED_NAME = re.compile(r"`([a-z]\w+)(?:\([^`]*\))?`")


class Advice(NamedTuple):
    about: str
    text: str
    targets: tuple[str, ...] = ()  # empty for all
    snippet: str = ""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*_CODE_NAME.findall(self.text), *_QUOTED_NAME.findall(self.text)]))


def all_advice() -> list[Advice]:
    return [each for each in (*rule_advice(), *ptx_advice(), *_library_advice()) if each.text]


def rule_advice() -> Iterator[Advice]:
    features, strict = feature_table(), strictness()
    yield from (Advice(rule.id, rule.fix) for rule in all_rules())
    yield from (Advice(each.subject, each.fix) for each in features.feature)
    yield from (Advice(", ".join(each.calls), each.fix) for each in features.overload)
    yield from (Advice(each.subject, each.fix) for each in hipify_table().leftover)
    yield from (Advice(each.subject, each.fix) for each in strict.distinct)
    yield from (Advice(name, fix) for name, fix in strict.host_only_in_hip.items())
    yield from (Advice(name, f"On the host, {formula}.") for name, formula in strict.device_only_math.items())


def ptx_advice() -> Iterator[Advice]:
    for family in ptx_table().family:
        for port in family.port:
            targets = tuple(target.id for target in all_targets() if family.port_for(target) is port)
            yield Advice(f"the PTX family {family.id}", port.replacement, targets, port.snippet)


def _library_advice() -> Iterator[Advice]:
    yield from (Advice("the CUDA runtime", each.advice) for each in shared_remarks())
    for library in all_libraries():
        yield from (Advice(name, text) for name, text in library.rewrites.items())
        yield from (Advice(library.name, each.advice) for each in library.gap)
        yield from (Advice(library.name, each.advice) for each in library.caveat)
        yield from (Advice(", ".join(each.places), each.advice) for each in library.argument)
