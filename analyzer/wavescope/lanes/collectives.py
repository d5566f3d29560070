"""Cooperative groups, and CUB's warp and block classes."""

from collections.abc import Callable, Sequence

import numpy as np

from wavescope.interp.arithmetic import cast
from wavescope.interp.domain import Invocation
from wavescope.interp.engine import Interpreter
from wavescope.interp.types import INT, UINT, ULONG, Type
from wavescope.interp.values import DATA, NONE, OPAQUE, UNCERTAIN, Operand, Ref, Value, all_tags
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.marks import FIXED, NVIDIA_WIDTH, OWN_DATA, THREAD, WIDTH
from wavescope.lanes.recorder import Recorder
from wavescope.lanes.threads import Threads
from wavescope.lanes.waves import Waves, gathered

_TILE, _BLOCK, _GRID, _COALESCED = "thread_block_tile", "thread_block", "grid_group", "coalesced_group"
_SHUFFLES = {"shfl": "index", "shfl_up": "up", "shfl_down": "down", "shfl_xor": "xor"}
_VOTES = {
    "any": ("vote", "any"),
    "all": ("vote", "all"),
    "ballot": ("ballot", ""),
    "match_any": ("match", ""),
    "match_all": ("match", "all"),
}

Combine = Callable[[Value, Value], Value]


def _group(name: str, *arguments: Value) -> Value:
    return Value(Type("opaque", name, arguments=arguments), 0)


class Collectives:
    def __init__(
        self, interpreter: Interpreter, waves: Waves, recorder: Recorder, threads: Threads, variables: dict[str, Value]
    ) -> None:
        self._interpreter = interpreter
        self._state, self._memory = interpreter.state, interpreter.memory
        self._waves = waves
        self._recorder = recorder
        self._threads = threads
        self._variables = variables

    def call(self, call: Invocation) -> Operand | None:
        if call.receiver:
            of = call.receiver.type
            if of.name in (_TILE, _BLOCK, _GRID, _COALESCED, "thread_group"):
                return self._group_method(of, call)
            if of.name in lanes().warp_classes or of.name in ("BlockReduce", "BlockScan"):
                return self._cub_method(of, call)
            return self._block_transfer(of, call) if of.name in lanes().transposing_classes else None
        name, values = call.name, call.arguments
        if name in ("this_thread_block", "this_grid"):
            return _group(_BLOCK if name == "this_thread_block" else _GRID)
        if name == "tiled_partition" and values and (call.template or len(values) > 1):
            size = self._memory.number(call.template[0] if call.template else self._memory.value(values[1]))
            return _group(_TILE, self._tile_size(size.handed_on(call.at), call), self._memory.value(values[0]))
        if name == "coalesced_threads":
            self._waves.note(name, "lanes", call.at)
            return _group(
                _COALESCED, Value(ULONG, self._threads.ballot(self._state.mask), self._recorder.width(call.at) | THREAD)
            )
        if name in ("labeled_partition", "binary_partition") and len(values) == 2:
            members = self._members(self._memory.value(values[0]).type)
            label = self._memory.number(self._memory.value(values[1]))
            return _group(_COALESCED, self._waves.collective("match", "", label, members.data, 0).tagged(members.tags))
        if name in ("reduce", "inclusive_scan", "exclusive_scan") and len(values) > 1:
            return self._group_algorithm(self._memory.value(values[0]).type, call)
        return None

    def _tile_size(self, size: Value, call: Invocation) -> Value:
        is_valid = type(size.data) is int and size.data > 0 and not size.data & size.data - 1
        if not is_valid or (size.tags & UNCERTAIN and size.data > NVIDIA_WIDTH and not size.tags & WIDTH):
            return Value(INT, NVIDIA_WIDTH, size.tags)
        is_fixed = size.data == NVIDIA_WIDTH and not size.tags & WIDTH
        self._recorder.run.bearing |= size.tags
        return size.tagged(FIXED | self._recorder.marked("tile", call.at, size.trail)) if is_fixed else size

    def _size(self, of: Type) -> Value:
        if of.name == _TILE and of.arguments:
            size = self._memory.number(of.arguments[0])
            return (
                size
                if type(size.data) is int and 0 < size.data <= self._threads.padded
                else Value(INT, NVIDIA_WIDTH, size.tags)
            )
        return Value(INT, self._threads.per_block, self._variables["blockDim"].tags)

    def _members(self, of: Type) -> Value:
        """For each thread, the lanes of its wave that are in its group."""
        if of.name == _COALESCED and of.arguments:
            return self._memory.value(of.arguments[0])
        size, threads = self._size(of), self._threads
        span = min(size.data, threads.width)
        own = np.uint64((1 << span) - 1) << (threads.lane // span * span).astype(np.uint64)
        return Value(ULONG, own & threads.ballot(self._state.mask), size.tags | THREAD)

    def _group_method(self, of: Type, call: Invocation) -> Value | None:
        name, threads, variables = call.name, self._threads, self._variables
        values = [self._memory.value(each) for each in call.arguments]
        if name == "sync":
            return NONE
        if found := {
            "thread_index": "threadIdx",
            "group_index": "blockIdx",
            "group_dim": "blockDim",
            "dim_threads": "blockDim",
        }.get(name):
            return variables[found]
        if of.name == _COALESCED:
            return self._coalesced_method(self._members(of), values, call)
        size, rank_tags = self._size(of), variables["threadIdx"].tags
        rank, count = threads.rank % size.data if of.name == _TILE else threads.rank, size.data
        if of.name == _GRID:
            blocks = np.prod([each.data for each in variables["gridDim"].data.values()]).item()
            rank, count = threads.block * threads.per_block + threads.rank, count * blocks
            rank_tags, size = rank_tags | variables["blockIdx"].tags, size.tagged(variables["gridDim"].tags)
        if name in ("size", "num_threads"):
            return Value(UINT, count, size.tags & ~FIXED, size.trail)
        if name == "thread_rank":
            return Value(UINT, cast(rank, UINT), rank_tags | size.tags)
        parent = self._size(of.arguments[1].type if len(of.arguments) > 1 else _group(_BLOCK).type)
        if name == "meta_group_rank":
            return Value(UINT, cast(threads.rank % parent.data // count, UINT), rank_tags | size.tags | parent.tags)
        if name == "meta_group_size":
            return Value(UINT, -(-parent.data // count), size.tags & ~FIXED | parent.tags)
        if name in _SHUFFLES and len(values) == 2:
            self._waves.note(name, _SHUFFLES[name], call.at)
            stated = Value(INT, size.data, size.tags & ~FIXED)
            return self._waves.shuffle(_SHUFFLES[name], values[0], values[1], stated, call)
        if name in _VOTES and values:
            self._waves.note(name, _VOTES[name][0], call.at)
            number = self._memory.number(values[0])
            result = self._waves.collective(*_VOTES[name], number, self._members(of).data, count).tagged(size.tags)
            if result.type is ULONG:  # the tile's own bits
                result.data = result.data >> (threads.lane // count * count).astype(np.uint64)
            return result
        return None

    def _coalesced_method(self, members: Value, values: Sequence[Value], call: Invocation) -> Value | None:
        threads = self._threads
        if call.name in ("size", "num_threads", "thread_rank"):
            counted = members.data & threads.bit - np.uint64(1) if call.name == "thread_rank" else members.data
            return Value(UINT, cast(np.bitwise_count(counted), UINT), members.tags)
        if call.name == "shfl" and len(values) == 2:
            bits = members.data[:, None] >> np.arange(threads.width, dtype=np.uint64) & np.uint64(1)
            wanted = np.broadcast_to(self._memory.number(values[1]).data, threads.size).astype(np.uint64)
            lane = (bits.cumsum(1) > wanted[:, None]).argmax(1)
            return gathered(values[0], threads.index - threads.lane + lane, None).tagged(members.tags)
        if call.name in ("any", "all") and values:
            return self._waves.collective("vote", call.name, self._memory.number(values[0]), members.data, 0).tagged(
                members.tags
            )
        return None

    def _combiner(self, operation: Operand | None, call: Invocation) -> Combine:
        interpreter = self._interpreter
        if operation is None:
            return lambda first, second: interpreter.library.compute("+", (first, second))
        return lambda first, second: self._memory.value(
            interpreter.invocations.apply(operation, (first, second), call.at)
        )

    def _fold(self, kind: str, value: Value, span: int, combine: Combine, initial: Value | None = None) -> Value:
        """`kind` is reduce, inclusive or exclusive."""
        index = self._threads.index
        if not value.type.dtype and type(value.data) is not dict:
            value = self._memory.number(value)
        scanned = self._waves.scan(value, index // span * span, span, combine)
        if kind == "reduce":
            scanned = gathered(scanned, self._waves.last_running(span), None)
        elif kind == "exclusive":
            scanned = gathered(scanned, index - 1, index % span != 0)
            if initial:
                scanned = self._memory.merge(index % span == 0, initial, combine(initial, scanned))
        return scanned.tagged(THREAD)

    def _group_algorithm(self, of: Type, call: Invocation) -> Value | None:
        value = self._memory.value(call.arguments[1])
        if of.name == _COALESCED:
            members = self._members(of)
            total = self._waves.collective("reduce", "add", self._memory.number(value), members.data, 0)
            return total.tagged(members.tags | (0 if call.name == "reduce" else OPAQUE))
        if of.name != _TILE:
            return None
        self._waves.note(call.name, "reduce", call.at)
        size, combine = self._size(of), self._combiner(next(iter(call.arguments[2:]), None), call)
        return self._fold(call.name.partition("_")[0], value, size.data, combine).tagged(size.tags & ~FIXED)

    def _cub_method(self, of: Type, call: Invocation) -> Value | None:
        name, arguments, threads = call.name, call.arguments, self._threads
        if not arguments:
            return None
        span, tags = threads.padded, 0
        if (position := lanes().warp_classes.get(of.name)) is not None:
            self._waves.note(f"{of.name}::{name}", "reduce", call.at)
            if len(of.arguments) > position:
                size = self._tile_size(self._memory.number(of.arguments[position]), call)
                span, tags = min(size.data, threads.width), size.tags & ~FIXED
            else:
                span = threads.width
                if span > NVIDIA_WIDTH and (threads.is_upper & self._state.mask).any():
                    tags = self._recorder.marked("crossing", call.at, detail=f"reduce {of.name}")
        value = self._own(arguments[0])
        for storage in of.given if position is not None else ():  # its index says which threads are meant to share it
            tags |= storage.tags & ~(DATA | OWN_DATA)
        if name == "Broadcast" and len(arguments) > 1:
            return self._waves.shuffle("index", value, self._memory.value(arguments[1]), Value(INT, span), call).tagged(
                tags
            )
        if name in ("Sum", "Reduce", "Max", "Min"):
            operation = arguments[1] if name == "Reduce" and len(arguments) > 1 else None
            combine = self._combiner(operation or (_group(name) if name in ("Max", "Min") else None), call)
            return self._fold("reduce", value, span, combine).tagged(tags)
        if name.startswith(("Inclusive", "Exclusive")) and len(arguments) > 1 and value.type is arguments[0].type:
            return self._cub_scan(value, span, tags, call)
        for each in arguments:  # sorts, exchanges and segmented steps
            if type(each) is Ref and each.home:
                mixed = (
                    gathered(self._memory.load(each), threads.index ^ span - 1, None)
                    if not span & span - 1
                    else self._memory.load(each)
                )
                self._memory.store(each, mixed.tagged(tags | OPAQUE | DATA | all_tags(value)))
        return value.tagged(tags | OPAQUE)

    def _own(self, operand: Operand) -> Value:
        """A thread's items are added up first."""
        return (
            self._memory.number(self._memory.load(operand))
            if type(operand) is Ref and operand.type.kind == "array"
            else self._memory.value(operand)
        )

    def _cub_scan(self, value: Value, span: int, tags: int, call: Invocation) -> Value:
        kind, (_, output, *rest) = call.name[:9].lower(), call.arguments
        initial = (
            self._memory.value(rest.pop(0))
            if call.name == "ExclusiveScan" and len(rest) > 1 and rest[0].type.dtype
            else None
        )
        combine = self._combiner(rest.pop(0) if call.name.endswith("Scan") and rest else None, call)
        results = [(output, self._fold(kind, value, span, combine, initial))]
        results += [(each, self._fold("reduce", value, span, combine)) for each in rest[:1] if each.type.dtype]
        for target, result in results:
            if type(target) is Ref:
                self._memory.store(target, self._memory.convert(result.tagged(tags), target.type))
        return NONE

    def _block_transfer(self, of: Type, call: Invocation) -> Value | None:
        """Each thread loads or stores its own consecutive items."""
        if len(call.arguments) < 2 or type(items := call.arguments[1]) is not Ref or items.type.kind != "array":
            return None
        start = self._interpreter.library.pointee(call.arguments[0])
        own = Ref(items.type, start.home, start.at + self._threads.rank * items.type.size, start.tags | THREAD)
        source, target = (own, items) if call.name == "Load" else (items, own)
        self._memory.store(target, self._memory.load(source))
        return NONE
