"""The `-D` and `-U` that hold for each file: the build's, and over those the user's."""

from collections.abc import Mapping, Sequence
from functools import cache

from wavescope.discover import BuildKnowledge
from wavescope.discover.build.command_lines import CommandLine
from wavescope.discover.build.macros import Macros, agreed
from wavescope.program.source import SourceFile
from wavescope.program.views import macro_role
from wavescope.program.visibility import reach


class CommandLines:
    """For one vendor's build. Files with equal macros share one `Macros`."""

    def __init__(
        self, files: Sequence[SourceFile], build: BuildKnowledge, given: Mapping[str, str | None], *, on_amd: bool
    ) -> None:
        self._given = given
        self._defaults = dict.fromkeys(build.undefines if on_amd else ())
        self.common = self._completed(Macros())
        self.not_built = {**build.idle_headers, **build.not_built} if on_amd else {}
        # A port keeps the macros of a build that does not know of AMD, but for those that say whose build it is.
        lines = [*map(_for_either_vendor, build.nvidia), *build.amd] if on_amd else build.nvidia
        self._alternatives = [self.common, *(self._completed(line.macros) for line in lines)]
        numbers = {path: number for number, line in enumerate(lines, 1) for path in line.files}
        self.units = {unit: self._alternatives[numbers.get(unit.path, 0)] for unit in _roots(files, build.compiled)}
        self.names = frozenset(name for macros in self._alternatives for name in macros.certain)
        units_by_number: dict[int, list[SourceFile]] = {}
        for unit in self.units if lines else ():
            if unit.path not in self.not_built:
                units_by_number.setdefault(numbers.get(unit.path, 0), []).append(unit)
        self._numbers: dict[SourceFile, tuple[int, ...]] = {}
        for number, units in units_by_number.items():
            for file in reach(units, lambda each: each.included):
                self._numbers[file] = (*self._numbers.get(file, ()), number)
        self._agreed = cache(lambda numbers: agreed([self._alternatives[number] for number in numbers]))

    def of(self, file: SourceFile) -> Macros:
        """For a header, what the units that include it agree on."""
        return self._agreed(self._numbers.get(file, (0,)))

    def _completed(self, macros: Macros) -> Macros:
        defaults = {name: None for name in self._defaults if name not in macros.doubtful}
        certain = {**defaults, **macros.certain, **self._given}
        return Macros(certain, macros.doubtful.difference(certain), macros.conflicting.difference(certain))


def _for_either_vendor(line: CommandLine) -> CommandLine:
    certain = {name: value for name, value in line.macros.certain.items() if not macro_role(name)}
    return CommandLine(Macros(certain, line.macros.doubtful, line.macros.conflicting), line.files)


def _roots(files: Sequence[SourceFile], compiled: set[str]) -> list[SourceFile]:
    """What is compiled or not included, and one of each group of headers that only include each other."""
    roots = [file for file in files if not file.includers or file.path in compiled]
    covered = set(reach(roots, lambda each: each.included))
    for file in files:
        if file not in covered:
            roots.append(file)
            covered.update(reach([file], lambda each: each.included))
    return roots
