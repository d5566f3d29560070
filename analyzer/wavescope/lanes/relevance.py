"""Which functions can bear on the wave size or on a launch, so that the rest need not be run."""

import re
from collections.abc import Iterable
from functools import cache

from wavescope.knowledge.lanes import lanes
from wavescope.lanes.carriers import Carriers
from wavescope.lanes.widths import is_written_width
from wavescope.program import Node, Program, Site
from wavescope.syntax.words import words_of

_WITHIN_GROUPS = ("up", "down", "xor", "barrier")
_WRITTEN_WIDTH = re.compile(r"\b6[34][uUlL]*\b")
_KEPT_WIDTH = re.compile(
    r"(?:\.|->)(\w+)\s*=\s*[\w.\[\]>-]*warpSize\s*;|&[\w.\[\]>-]*(?:\.|->)(\w+)\s*,\s*\w+(?:WarpSize|WARP_SIZE)"
)
_SYMBOL_COPY = re.compile(r"\s*\(\s*(?:HIP_SYMBOL\s*\(\s*)?&?(?:\w+::)*(\w+)")
API_PREFIXES = ("cuda", "hip", "cu")


class Relevance:
    def __init__(self, program: Program) -> None:
        table = lanes()
        self._program = program
        self._carriers = carriers = Carriers(program)
        written, holders = self._written_widths()
        widths = carriers.of(table.width_names() | written)
        crossing = {*table.intrinsics, *table.lane_functions, *table.warp_classes, *table.group_names}
        seeds = carriers.of(crossing | table.transposing_classes) | widths
        seeds |= self._function_tables(_names(self._users(seeds)))
        self.width_names = widths
        self.width_fields = self._width_fields()
        self.uses_width = self._users(widths, holders, through_calls=False)
        self.reaches_width = self._users(widths, holders)
        self.touches_waves = self._users(seeds, holders)
        self.handles_lanes = self._users(seeds, holders, through_calls=False)  # itself, not only through its callees
        self.uses_shared = self._users({"__shared__"})
        self.transposes = self._users(carriers.of(table.transposing_classes))
        self.wave_names = seeds | _names(
            node for node in self.touches_waves if node.kind != "host" or node in self.handles_lanes
        )
        self.outlined_names = (
            widths | table.transposing_classes | {"__shared__"} | _names(self.uses_shared | self.reaches_width)
        )
        self.launch_functions = {
            prefix + name: roles for prefix in API_PREFIXES for name, roles in table.launches.items()
        }
        self.launch_functions["cuLaunchKernel"] = table.launches["ModuleLaunchKernel"]
        launchers = [launcher for kernel in program.kernels for launcher in program.graph.launchers(kernel)]
        launchers += [each.launcher for each in program.graph.launch_sites if each.launcher]
        requests = {f"{prefix}FuncSetAttribute" for prefix in API_PREFIXES}
        self.leads_to_launch = self._users(self.launch_functions.keys() | requests, launchers)
        self.launches_known = self._users((), (node for node in launchers if program.graph.kernels_launched_by(node)))
        self.spanning_names = frozenset(
            name for name, each in table.intrinsics.items() if each.operation not in _WITHIN_GROUPS
        )
        self.launching_names = _names(self.leads_to_launch) | self.launch_functions.keys() | requests
        copies = program.occurrences(f"{prefix}MemcpyToSymbol{end}" for prefix in API_PREFIXES for end in ("", "Async"))
        matches = (_SYMBOL_COPY.match(site.file.code, site.end) for site in copies)
        self.copied_symbols = frozenset(match[1] for match in matches if match)
        self._writers = cache(self._writers_of)
        self.asked_variables: set[str] = set()  # which a cached result rests on

    def _written_widths(self) -> tuple[set[str], list[Node]]:
        """The macros and constants, and the functions, that hold a 64 where NVIDIA's build has a 32."""
        names: set[str] = set()
        holders: list[Node] = []
        preprocessor = self._program.preprocessor
        for file in (file for file in self._program.files if file.facts.branches):
            hidden = (each for each in file.facts.branches if preprocessor.is_hidden_from_nvidia(file, each.body_start))
            for found in (
                found for each in hidden for found in _WRITTEN_WIDTH.finditer(file.code, each.body_start, each.end)
            ):
                site = Site(file, *found.span())
                if not is_written_width(preprocessor, site, int(found[0][:2])):
                    continue
                if site.owner and site.owner.kind != "macro":
                    holders.append(site.owner)
                else:
                    names.update(self._carriers.defined_at(site))
        return names, holders

    def _width_fields(self) -> frozenset[str]:
        """The members in which the host keeps the width that it has asked for."""
        sites = self._program.occurrences(lanes().runtime_width | lanes().width_attributes)
        matches = (
            _KEPT_WIDTH.search(site.statement().code) for site in sites if site.owner and site.owner.kind == "host"
        )
        return frozenset(match[1] or match[2] for match in matches if match)

    def _function_tables(self, functions: frozenset[str]) -> set[str]:
        """The variables in device memory that point to one of the functions."""
        files = (file for file in self._program.files if not functions.isdisjoint(file.names))
        variables = (
            (each, file.code[each.start : each.end])
            for file in files
            for each in file.facts.declarations
            if each.kind == "variable"
        )
        on_device = ((each, text) for each, text in variables if "__device__" in text or "__constant__" in text)
        return {
            name
            for each, text in on_device
            if not functions.isdisjoint(words_of(text.partition("=")[2]))
            for name in each.names
        }

    def _users(self, names: Iterable[str], known: Iterable[Node] = (), through_calls: bool = True) -> set[Node]:
        wanted, graph = frozenset(names), self._program.graph
        files = (file for file in self._program.by_path.values() if not wanted.isdisjoint(file.names))
        nodes = (node for file in files for node in (*file.functions, *file.macros))
        users = [node for node in nodes if any(self._carriers.is_used_by(name, node) for name in wanted & node.names)]
        users += known
        found = set(users)
        for node in users:
            if node.kind == "macro" or (through_calls and node.kind != "kernel"):
                fresh = [caller for caller in graph.callers(node) if caller not in found]
                found.update(fresh)
                users += fresh
        return found

    def is_worth_running(self, kernel: Node) -> bool:
        return kernel in self.touches_waves or kernel in self.uses_shared

    def writers(self, name: str) -> list[Node]:
        """The host functions that may set a variable at namespace scope."""
        self.asked_variables.add(name)
        return self._writers(name)

    def _writers_of(self, name: str) -> list[Node]:
        setting = re.compile(
            rf"(?:&\s*|ToSymbol\w*\s*\(\s*(?:HIP_SYMBOL\s*\(\s*)?(?:\w+::)*){name}\b|\b{name}\s*(?:\.\w+\s*)*=(?!=)"
        )
        owners = dict.fromkeys(site.owner for site in self._program.occurrences([name]))
        hosts = (node for node in owners if node and node.kind == "host")
        return [node for node in hosts if setting.search(node.file.code, node.facts.body_start, node.end)]


def _names(nodes: Iterable[Node]) -> frozenset[str]:
    return frozenset(node.name for node in nodes if node.kind != "kernel")
