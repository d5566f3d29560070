"""Whose GPU a build is imagined to be for, and what a script's switches say then."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from wavescope.discover.build.word_lists import ANY, OFF, ON, UNKNOWN, Truth, Value, Word, as_boolean, scalar
from wavescope.knowledge.build import build_vocabulary

Vendor = Literal["amd", "nvidia"]


class World(NamedTuple):
    vendor: Vendor
    defaults: bool = False  # options keep their defaults; otherwise they may be anything
    cuda_means_gpu: bool = False  # the project keeps its CUDA switches on for AMD too

    def is_for(self, vendor: Vendor) -> Truth:
        if self.cuda_means_gpu and vendor == "nvidia":
            return self.defaults or None
        return vendor == self.vendor

    def switch(self, vendor: Vendor) -> Value:
        truth = self.is_for(vendor)
        return UNKNOWN if truth is None else (Word(ON if truth else OFF),)


@lru_cache(maxsize=4096)
def switch_vendor(name: str) -> Vendor | None:
    """The vendor that `USE_ROCM` or `CUDAToolkit_FOUND` selects. `GGML_HIP_GRAPHS` and `NO_CUDA` select none."""
    vocabulary = build_vocabulary()
    tokens = re.split(r"[\W_]+", name.lower())
    if tokens[-1] == "version" and tokens[-2:-1] and tokens[-2] in vocabulary.amd:
        tokens.pop()  # only an AMD build has one, whereas scripts work out a CUDA version for either
    while tokens and tokens[-1] in vocabulary.switch_endings:
        tokens.pop()
    if not tokens or not vocabulary.negations.isdisjoint(tokens):
        return None
    return "amd" if tokens[-1] in vocabulary.amd else "nvidia" if tokens[-1] in vocabulary.nvidia else None


def named_vendor(value: Value) -> Vendor | None:
    """The vendor that a backend's name, such as "rocm", stands for."""
    name = (scalar(value) or "").lower()
    return switch_vendor(name) if name in build_vocabulary().backends else None


@lru_cache(maxsize=4096)
def compiler_vendor(text: str) -> Vendor | None:
    program = re.split(rf"[/\\{ANY}]", text)[-1].removesuffix(".exe")
    return build_vocabulary().compilers.get(program)


def same_text(left: str, right: str) -> Truth:
    if {left, right}.isdisjoint((ON, OFF)):
        return left == right
    answers = as_boolean(left), as_boolean(right)
    return None if None in answers else answers[0] == answers[1]
