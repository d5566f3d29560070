"""One finding for each kind of NVIDIA-only word in the build files, however many lines hold it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from wavescope.decoding import decode
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.discover import BuildUse
from wavescope.errors import WavescopeError
from wavescope.knowledge.build import build_table, linked_library, nvcc_flags
from wavescope.knowledge.libraries import find_library
from wavescope.program import Site, SourceFile

_FLAG = "build/nvcc-flag"
_ARCHITECTURES = "build/cuda-architectures"
_LIBRARY = "build/nvidia-library"
_TOOLCHAIN = "build/cuda-toolchain"

_MOST_NAMED = 6
_ARCHITECTURE = re.compile(r"\b(?:sm|compute|lto)_(\d{2,3}[af]?\b|\*)")
_BARE_ARCHITECTURE = re.compile(r"(\d{2,3}[af]?)(?:-real|-virtual)?|native|all|all-major")
_MESSAGES = {
    _FLAG: "the build passes options that only nvcc knows: {}",
    _ARCHITECTURES: "the build asks for NVIDIA architectures: {}",
    _LIBRARY: "the build links NVIDIA's libraries: {}",
    _TOOLCHAIN: "the build needs NVIDIA's toolchain: {}",
}


class _Verdict(NamedTuple):
    rule: str
    names: list[str]  # for the message
    advice: str = ""
    fails: bool = True  # False: a HIP compiler misreads or ignores it


@detector(_FLAG, _ARCHITECTURES, _LIBRARY, _TOOLCHAIN)
def nvidia_only_words(context: Context) -> Iterator[Detection]:
    groups: dict[tuple[str, str], dict[BuildUse, _Verdict]] = defaultdict(dict)
    for use in context.build.uses:
        verdict = _judge(use)
        if verdict and (verdict.fails or use.reach in ("unported", "never")):
            groups[verdict.rule, "surely" if use.reach == "unported" else use.reach][use] = verdict
    for (rule, reach), group in groups.items():
        names = dict.fromkeys(name for verdict in group.values() for name in verdict.names)
        fails = any(verdict.fails for verdict in group.values())
        yield Detection(
            rule=rule,
            message=_MESSAGES[rule].format(_listing(names) or "chosen when it runs"),
            sites=[site_in_script(use, context) for use in group],
            fix=_fix(rule, group.values(), context),
            confidence="low" if reach == "possibly" else "high" if fails else "medium",
            guarded_by="the project's AMD build does not use these lines" if reach == "never" else "",
        )


def _judge(use: BuildUse) -> _Verdict | None:
    match use.role:
        case "toolchain":
            return _Verdict(_TOOLCHAIN, [f"`{use.text.rpartition('/')[2]}`"])
        case "architecture" if bare := _BARE_ARCHITECTURE.fullmatch(use.text):
            return _Verdict(_ARCHITECTURES, [f"sm_{bare[1]}" if bare[1] else use.text])
        case "library" if library := find_library(linked_library(use.text) or ""):
            return _Verdict(_LIBRARY, [library.name], f"{library.name} with {library.replacement}")
        case "flag":
            return _judge_flag(use.text)
    return None


def _judge_flag(text: str) -> _Verdict | None:
    name, equals, _ = text.partition("=")
    numbers = _ARCHITECTURE.findall(text)
    # A bare `-arch` is also how Apple's compilers are given a CPU.
    if numbers or (name in build_table().architecture_flags and (equals or name != "-arch")):
        return _Verdict(_ARCHITECTURES, [f"sm_{number}" for number in numbers if number != "*"])
    if flag := nvcc_flags().get(name):
        action = f"replace `{name}` with `{flag.hip}`" if flag.hip else f"drop `{name}`"
        return _Verdict(_FLAG, [f"`{name}`"], f"{action} {flag.note}".strip(), fails=name in flag.names)
    return None


def _listing(names: Iterable[str]) -> str:
    ordered = sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(4), name))
    more = len(ordered) - _MOST_NAMED
    return ", ".join(ordered[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _fix(rule: str, verdicts: Iterable[_Verdict], context: Context) -> str:
    """Empty where the rule's own fix says it all."""
    advice = "; ".join(sorted({verdict.advice for verdict in verdicts}))
    if rule == _ARCHITECTURES:
        ids = [target.id for target in context.targets]
        return f"Pass `--offload-arch={','.join(ids)}` instead, or set CMAKE_HIP_ARCHITECTURES to `{';'.join(ids)}`."
    return {_FLAG: f"In the AMD build, {advice}.", _LIBRARY: f"In the AMD build, replace {advice}."}.get(rule, "")


def _script_reader(context: Context) -> Callable[[str], SourceFile]:
    @cache
    def read(path: str) -> SourceFile:
        with suppress(WavescopeError):
            return SourceFile.plain(path, decode(context.tree.read(path)))
        return SourceFile.plain(path, "")

    return read


def site_in_script(use: BuildUse, context: Context) -> Site:
    """The word where its line spells it out, and else the line."""
    file = context.shared(_script_reader)(use.path)
    line = min(use.line, len(file.line_starts) - 1)
    start, end = file.line_starts[line - 1], file.line_starts[line] - 1
    text = file.code[start:end]
    for spelling in (use.text, use.text.partition("=")[0]):
        if word := re.search(rf"(?:-l|(?<![\w-])){re.escape(spelling)}(?!\w)", text):
            return Site(file, start + word.start(), start + word.end())
    return Site(file, end - len(text.lstrip()), start + len(text.rstrip()))
