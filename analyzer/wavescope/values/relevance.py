"""Which functions can bear on the wave size, so that the rest need not be evaluated."""

from collections.abc import Iterable

from wavescope.knowledge.lanes import lanes
from wavescope.program import Node, Program

_GROUP_NAMES = frozenset({"tiled_partition", "thread_block_tile", "BlockLoad", "BlockStore"})
_ALIAS_ROUNDS = 3
_MOST_HOMES = 40


class Relevance:
    def __init__(self, program: Program) -> None:
        table = lanes()
        self._program = program
        widths = self._carriers(table.width_names() | self._amd_only_widths())
        seeds = self._carriers({*table.intrinsics, *table.lane_functions, *table.warp_classes, *_GROUP_NAMES}) | widths
        self.uses_width = self._users(widths, through_calls=False)
        self.touches_waves = self._users(seeds)
        self.uses_shared = self._users({"__shared__"})
        self.reads_indices = self._users({"threadIdx", "blockDim", "this_thread_block"})
        own_lanes = self.touches_waves & self._users({"threadIdx"}, through_calls=False)
        self.handles_lanes = self._users(seeds, through_calls=False) | own_lanes  # itself, not only through its callees
        self.width_names = widths
        self.wave_names = seeds.union(node.name for node in self.touches_waves if node.kind != "kernel")
        launchers = {launcher: None for kernel in program.kernels for launcher in program.graph.launchers(kernel)}
        self.launching_names = frozenset(node.name for node in self._with_callers(list(launchers), through_calls=True))

    def _amd_only_widths(self) -> set[str]:
        """Macros and constants that are 64 in a branch that NVIDIA's build skips."""
        names: set[str] = set()
        is_hidden = self._program.preprocessor.is_hidden_from_nvidia
        for file in (file for file in self._program.files if file.facts.branches):
            for macro in file.facts.macros:
                is_64 = file.code[macro.body_start : macro.end].strip(" ()uU") == "64"
                if is_64 and is_hidden(file, macro.start):
                    names.add(macro.name)
            for each in file.facts.declarations:
                is_64 = each.kind == "variable" and file.code.endswith(" 64;", 0, each.end)
                if is_64 and is_hidden(file, each.start):
                    names.update(each.names)
        return names

    def _carriers(self, names: Iterable[str]) -> frozenset[str]:
        """The names, and the constants, aliases and macros that are defined through them."""
        found = set(names)
        fresh, homes = set(found), self._program.symbols.declarations
        for _ in range(_ALIAS_ROUNDS):
            carriers: set[str] = set()
            for site in self._program.occurrences(fresh - set(lanes().intrinsics)):
                owner = site.owner
                if owner and owner.kind == "macro":
                    carriers.add(owner.name)
                elif (
                    not owner
                    and (declaration := site.file.declaration_at(site.start))
                    and declaration.kind != "prototype"
                ):
                    # Names like `value` and `type` belong to hundreds of classes, and say nothing of this one.
                    carriers.update(name for name in declaration.names if len(homes.get(name, ())) <= _MOST_HOMES)
            fresh = carriers - found
            found |= fresh
        return frozenset(found)

    def _users(self, names: Iterable[str], through_calls: bool = True) -> set[Node]:
        wanted = frozenset(names)
        files = (file for file in self._program.by_path.values() if not wanted.isdisjoint(file.names))
        users = [
            node for file in files for node in (*file.functions, *file.macros) if not wanted.isdisjoint(node.names)
        ]
        return self._with_callers(users, through_calls)

    def _with_callers(self, users: list[Node], through_calls: bool) -> set[Node]:
        found, graph = set(users), self._program.graph
        for node in users:
            if node.kind == "macro" or (through_calls and node.kind != "kernel"):
                fresh = [caller for caller in graph.callers(node) if caller not in found]
                found.update(fresh)
                users += fresh
        return found
