"""Finds the builds in a tree, and reads each as it would go for NVIDIA and for AMD."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from wavescope.discover.build.script_reader import Machine, Trace
from wavescope.discover.build.script_tree import Files
from wavescope.discover.build.world import World
from wavescope.discover.kinds import GPU_SUFFIXES, kind_of, suffix_of

_AMD_WORDS = re.compile("hip(?<![a-z]hip)|rocm|amd(?!64)")


class AmdBuild(Struct):
    any_options: Trace
    default_options: Trace


class Project(Struct):
    entry: str  # the script that one runs the build tool on
    nvidia: Trace  # with any options
    nvidia_defaults: Trace
    amd: AmdBuild | None

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.entry)

    @property
    def ported_trace(self) -> Trace:
        """All that an AMD build may use. Without one, that is what the NVIDIA build uses."""
        return self.amd.any_options if self.amd else self.nvidia

    def holds(self, path: str) -> bool:
        return not self.folder or path.startswith(f"{self.folder}/")


def read_projects(files: Files) -> Iterator[Project]:
    """A script starts a project of its own unless one nearer the root leads to it."""
    seen: set[str] = set()
    for entry in sorted(filter(_may_start_build, files.scripts), key=lambda path: (path.count("/"), len(path), path)):
        if entry not in seen and files.concerns_gpu(posixpath.dirname(entry)):
            nvidia = _follow(files, entry, World("nvidia"))
            speaks_of_amd = nvidia.knows_amd or any(
                _AMD_WORDS.search(files.text(path).lower()) for path in nvidia.scripts
            )
            amd = _amd_build(files, entry) if speaks_of_amd else None
            seen |= nvidia.scripts | (amd.any_options.scripts if amd else set())
            yield Project(entry, nvidia, _follow(files, entry, World("nvidia", defaults=True)), amd)


def read_side_builds(files: Files) -> Iterator[Project]:
    """Visual Studio projects, and Python other than a setup.py. Only the words that they give nvcc are of use."""
    for entry in sorted(path for path in files.scripts if kind_of(path) == "msbuild"):
        trace = _follow(files, entry, World("nvidia"))
        yield Project(entry, trace, trace, None)
    for entry in files.python_builds:
        trace = _follow(files, entry, World("nvidia"))
        if trace.uses:
            speaks_of_amd = trace.knows_amd or _AMD_WORDS.search(files.text(entry).lower())
            yield Project(entry, trace, trace, _amd_build(files, entry) if speaks_of_amd else None)


def units_of(trace: Trace, files: Files) -> set[str]:
    return {path for name in trace.names for path in files.units_meant_by(name)}


def _may_start_build(path: str) -> bool:
    return suffix_of(path) not in ("cmake", "vcxproj")


def _follow(files: Files, entry: str, world: World) -> Trace:
    # Imported here, since a tree without build files, or with cached ones, needs no reader.
    from wavescope.discover.build.cmake import CMakeReader
    from wavescope.discover.build.make import MakeReader
    from wavescope.discover.build.msbuild import ProjectReader
    from wavescope.discover.build.setup_py import SetupReader

    readers: dict[str | None, type[Machine]] = {"cmake": CMakeReader, "make": MakeReader, "msbuild": ProjectReader}
    return readers.get(kind_of(entry), SetupReader)(files, world, entry).run()


def _amd_build(files: Files, entry: str) -> AmdBuild | None:
    """Most projects turn their CUDA switches off for AMD. If that leaves no GPU code to build, they stay on."""
    first = None
    for world in (World("amd"), World("amd", cuda_means_gpu=True)):
        trace = _follow(files, entry, world)
        if trace.knows_amd:
            build = AmdBuild(trace, _follow(files, entry, world._replace(defaults=True)))
            if any(suffix_of(name) in GPU_SUFFIXES for name in (*trace.names, *units_of(trace, files))):
                return build
            first = first or build
    if first:
        first.any_options.complete = False  # HIP in .cpp files, or sources that we could not trace
    return first
