"""The names that device code takes from CUDA and HIP."""

import re
from collections.abc import Sequence

import numpy as np

from wavescope.interp.arithmetic import cast
from wavescope.interp.domain import Invocation
from wavescope.interp.engine import Interpreter
from wavescope.interp.types import INT, UINT, builtin_types
from wavescope.interp.values import NONE, SAMPLE, UNCERTAIN, Operand, Value
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.collectives import Collectives
from wavescope.lanes.exploring import Plan
from wavescope.lanes.marks import FIXED, GRID, NVIDIA_WIDTH, RUNTIME_WIDTH, THREAD
from wavescope.lanes.recorder import FULL_32, Recorder
from wavescope.lanes.records import Launch
from wavescope.lanes.storage import DeviceStorage
from wavescope.lanes.threads import Threads
from wavescope.lanes.waves import Waves
from wavescope.syntax import ir

_HIP_INDEX = re.compile(r"hip(ThreadIdx|BlockIdx|BlockDim|GridDim)_([xyz])")
_ATOMIC = re.compile(
    r"(?:unsafe|safe|gpu)?[aA]tomic(Add|Sub|Min|Max|And|Or|Xor|Exch|CAS|Inc|Dec)(?:_block|_system|NoReturn)?"
)
_REGISTER = re.compile(r"%(laneid|warpid|lanemask_(?:lt|le|gt|ge|eq))\b")
_IDLE = frozenset(
    {"__syncthreads", "__threadfence", "__threadfence_block", "__threadfence_system", "printf", "__nanosleep"}
)


def named_width(name: str, at: ir.Syntax, recorder: Recorder, width: int) -> Value | None:
    """On the host and on the device."""
    table = lanes()
    if name in table.runtime_width or name in table.constant_width:
        return Value(INT, width, recorder.width(at, RUNTIME_WIDTH if name in table.runtime_width else 0), (at,))
    return Value(INT, table.constants[name], trail=(at,)) if name in table.constants else None


class DeviceNames:
    def __init__(
        self,
        interpreter: Interpreter,
        recorder: Recorder,
        storage: DeviceStorage,
        threads: Threads,
        launch: Launch,
        plan: Plan,
    ) -> None:
        self._interpreter = interpreter
        self._state, self._memory = interpreter.state, interpreter.memory
        self._recorder = recorder
        self._storage = storage
        self._threads = threads
        doubt = SAMPLE if launch.host is None or launch.is_open else 0
        block_tags = launch.block_tags | doubt
        own_tags = THREAD | block_tags & ~UNCERTAIN | (SAMPLE if block_tags & UNCERTAIN else 0)
        self._variables = {
            "threadIdx": _dim3(threads.thread_index, own_tags),
            "blockIdx": _dim3(
                threads.block_index,
                0 if recorder.run.is_whole and launch.host and not launch.grid_tags & SAMPLE else SAMPLE,
            ),
            "blockDim": _dim3(launch.block, block_tags),
            "gridDim": _dim3(launch.grid, GRID | launch.grid_tags | doubt),
        }
        self._waves = Waves(self._state, self._memory, recorder, threads, plan.has_contrary_groups)
        self._collectives = Collectives(interpreter, self._waves, recorder, threads, self._variables)

    def variable(self, name: str, at: ir.Syntax) -> Value | None:
        if found := self._variables.get(name):
            return found
        if name[:3] == "hip" and (match := _HIP_INDEX.fullmatch(name)):
            whole = self._variables[match[1][0].lower() + match[1][1:]]
            return self._memory.part(whole, "xyz".index(match[2]) * UINT.size, UINT)
        return named_width(name, at, self._recorder, self._threads.width)

    def field(self, name: str, at: ir.Syntax) -> Value | None:
        return None

    def member(self, of: Value, name: str, at: ir.Syntax) -> Value | None:
        return None

    def call(self, call: Invocation) -> Operand | None:
        name, table, threads = call.name, lanes(), self._threads
        if call.receiver is not None:
            return self._collectives.call(call)
        if name in _IDLE:
            return NONE
        if intrinsic := table.intrinsics.get(name):
            return self._waves.intrinsic(intrinsic, call)
        if name in table.width_functions:
            return Value(INT, threads.width, self._recorder.width(call.at), (call.at,))
        if name in table.lane_functions:
            return Value(UINT, cast(threads.lane, UINT), THREAD | self._recorder.width(call.at))
        if name.startswith("__syncthreads_") and call.arguments:
            return self._block_vote(name[14:], self._memory.number(self._memory.value(call.arguments[0])))
        if (atomic := _ATOMIC.fullmatch(name)) and call.arguments:
            target = self._interpreter.library.pointee(call.arguments[0])
            return self._storage.atomic(atomic[1], target, [self._memory.value(each) for each in call.arguments[1:]])
        return self._collectives.call(call)

    def _block_vote(self, kind: str, vote: Value) -> Value:
        padded, running = self._threads.padded, self._state.mask
        count, total = (
            np.repeat(each.reshape(-1, padded).sum(1), padded) for each in (running & (vote.data != 0), running)
        )
        return Value(
            INT, cast(count if kind == "count" else count > 0 if kind == "or" else count == total, INT), vote.tags
        )

    def asm(self, node: ir.Asm, outputs: Sequence[Operand], inputs: Sequence[Value]) -> Value | None:
        """PTX does not compile for AMD, so its lane registers are taken as ported to 32-lane groups."""
        if not (register := _REGISTER.search(node.template)):
            return None
        lane = self._threads.rank % NVIDIA_WIDTH
        below, own = (1 << lane) - 1, 1 << lane
        masks = {"lt": below, "le": below | own, "eq": own, "ge": FULL_32 ^ below, "gt": FULL_32 ^ (below | own)}
        data = (
            lane
            if register[1] == "laneid"
            else self._threads.rank // NVIDIA_WIDTH
            if register[1] == "warpid"
            else masks[register[1][-2:]]
        )
        mark = self._recorder.marked("group" if register[1] == "warpid" else "lane", node, detail="register")
        return Value(UINT, cast(data, UINT), THREAD | FIXED | mark)

    def needs_arguments(self, kernel: Value) -> bool:
        return False

    def launch(self, at: ir.Syntax, kernel: Value, shape: Sequence[Value], arguments: Sequence[Value]) -> None:
        """A kernel that another one launches is examined on its own."""


def _dim3(parts: Sequence[object], tags: int) -> Value:
    return Value(builtin_types()["dim3"], {at * UINT.size: Value(UINT, part) for at, part in enumerate(parts)}, tags)
