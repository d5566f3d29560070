"""Which build compiles the GPU code, and whether it already can for AMD."""

import re
from contextlib import suppress
from itertools import islice
from posixpath import basename
from typing import NamedTuple

from wavescope.decoding import decode
from wavescope.detectors import Context
from wavescope.detectors.library.uses import library_uses
from wavescope.discover import Tree
from wavescope.errors import WavescopeError
from wavescope.knowledge.effort import BuildSystem, effort_model

_GPU_WORDS = re.compile(r"(?i)cuda|nvcc|\.cu\b")
_ENOUGH_LINES = 1000


class MainBuild(NamedTuple):
    script: str = ""  # empty also where PyTorch compiles the sources as it loads them
    system: BuildSystem | None = None  # None if there is no build, or no C++ for it to port
    amd_script: str = ""
    script_lines: int = 0  # of all its scripts, without comments


def main_build(context: Context) -> MainBuild:
    """Scripts such as Cargo's and Meson's are not followed. They count where those that are compile nothing."""
    model, parts, tree, program = effort_model(), context.build.parts, context.tree, context.program
    headers = {include.header for file in program.files for include in file.facts.includes}
    systems = [system for system in model.build_system if system.suits(headers)]

    def system_of(path: str) -> BuildSystem | None:
        return next((each for each in systems if each.starts_at(basename(path))), None)

    others = [] if context.build.compiled or parts.amd_entry else filter(system_of, tree.others)
    unread = sorted((path for path in others if _GPU_WORDS.search(text_of(tree, path))), key=lambda p: p.count("/"))
    amd_script = next((path for path in unread if re.search(model.amd_words, text_of(tree, path))), parts.amd_entry)
    uses = context.shared(library_uses)
    if amd_script or not (program.kernels or uses):
        return MainBuild(amd_script=amd_script)
    script = next(iter(unread), parts.entry)
    scripts = dict.fromkeys(filter(None, (script, *unread, *tree.build_files)))
    lines = (line.strip() for path in scripts for line in text_of(tree, path).split("\n"))
    code = islice((line for line in lines if line and not line.startswith(("#", "//"))), _ENOUGH_LINES)
    return MainBuild(script, system_of(script), script_lines=len(list(code)))


def text_of(tree: Tree, path: str) -> str:
    with suppress(WavescopeError):  # the audit's coverage names what cannot be read
        return decode(tree.read(path))
    return ""
