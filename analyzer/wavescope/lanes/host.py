"""The runtime's functions that a launcher calls."""

import re
from collections.abc import Sequence

from wavescope.interp.domain import Invocation
from wavescope.interp.engine import Interpreter
from wavescope.interp.memory import alternatives
from wavescope.interp.scopes import Callee, Scope
from wavescope.interp.types import INT, UINT, ULONG, VOID, Type, builtin_types
from wavescope.interp.values import (
    GUESS,
    NONE,
    OPAQUE,
    REGION_BITS,
    UNCERTAIN,
    Operand,
    Ref,
    Value,
    opaque,
    region_of,
    symbol,
)
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.device import named_width
from wavescope.lanes.host_memory import Device, HostStorage
from wavescope.lanes.marks import NVIDIA_WIDTH, WIDTH
from wavescope.lanes.recorder import Recorder
from wavescope.lanes.records import HostLaunch, Request
from wavescope.lanes.relevance import Relevance
from wavescope.lanes.transfer import frozen
from wavescope.program import Node, Program
from wavescope.syntax import ir

_RUNTIME = re.compile(r"(?:cuda|hip|cu)([A-Z]\w+?)(?:Async|_v2)?")
_ALLOCATIONS = ("Malloc", "MallocManaged", "MallocHost", "HostAlloc", "HostMalloc", "MemAlloc")
_SUCCESS = Value(INT, 0, OPAQUE)


def _property(name: str) -> Value | None:
    """The limits are the same on both vendors' GPUs. The number of multiprocessors is a stand-in."""
    number = lanes().device_properties.get(name[:1].lower() + name[1:])
    return None if number is None else Value(INT, number, GUESS if number < NVIDIA_WIDTH else 0)


class HostNames:
    def __init__(
        self,
        interpreter: Interpreter,
        recorder: Recorder,
        storage: HostStorage,
        program: Program,
        relevance: Relevance,
        width: int,
        device: Device | None,
    ) -> None:
        self._interpreter = interpreter
        self._state, self._memory = interpreter.state, interpreter.memory
        self._recorder, self._run = recorder, recorder.run
        self._storage = storage
        self._program = program
        self._relevance = relevance
        self._width = width
        self._device = device

    def variable(self, name: str, at: ir.Syntax) -> Value | None:
        return named_width(name, at, self._recorder, self._width)

    def field(self, name: str, at: ir.Syntax) -> Value | None:
        return self._asked(at) if name in self._relevance.width_fields else None

    def member(self, of: Value, name: str, at: ir.Syntax) -> Value | None:
        if name in lanes().runtime_width:
            return self._asked(at)
        return _property(name)

    def _asked(self, at: ir.Syntax) -> Value:
        return Value(INT, self._width, self._recorder.width(at), (at,))

    def asm(self, node: ir.Asm, outputs: Sequence[Operand], inputs: Sequence[Value]) -> Value | None:
        return None

    def call(self, call: Invocation) -> Operand | None:
        if call.name in lanes().width_functions:
            return self._asked(call.at)
        if call.receiver is not None:
            return None
        if roles := self._relevance.launch_functions.get(call.name):
            self._launch_by_call(roles, call)
            return _SUCCESS
        if call.name == "printf" and self._device:
            self._device.report([each for each in map(self._memory.value, call.arguments) if each.type.dtype])
        if call.name in ("malloc", "calloc"):
            return Value(VOID.pointer, self._allocate(None), GUESS)
        runtime = _RUNTIME.fullmatch(call.name)
        return self._runtime(runtime[1], call) if runtime and len(call.arguments) > 1 else None

    def _runtime(self, name: str, call: Invocation) -> Value | None:
        memory, library = self._memory, self._interpreter.library
        first, second, *rest = call.arguments
        size = memory.number(memory.value(rest[0] if rest else second))
        if name == "DeviceGetAttribute":
            attribute = second.type.name
            known = _property(attribute.rpartition("Attribute")[2].rpartition("Attr")[2])
            if attribute not in lanes().width_attributes and known is None:
                return None
            self._set(library.pointee(first), known or self._asked(call.at))
        elif name in _ALLOCATIONS:
            target = library.pointee(first)
            address = self._allocate(memory.number(memory.value(second)))
            held = memory.load(target).type
            memory.store(
                target,
                Value(
                    held
                    if held.kind == "pointer" and target.type is VOID.pointer
                    else target.type
                    if target.type.element
                    else VOID.pointer,
                    address,
                    GUESS,
                ),
            )
        elif name == "MemcpyToSymbol" and type(first) is Ref:
            source = library.pointee(second)
            memory.store(
                first, memory.load(Ref(first.type, source.home, source.at) if first.type.kind != "opaque" else source)
            )
        elif name == "MemcpyFromSymbol":
            self._set(library.pointee(first), memory.value(second))
        elif name == "FuncSetAttribute" and rest and "maxdynamicshared" in second.type.name.replace("_", "").lower():
            self._run.requests.append(Request(call.at, size, self._is_conditional()))
        elif name in ("Memcpy", "Memset") and self._device and rest:
            self._transfer(name, library.pointee(first), second, size, self._device)
        else:
            return None
        return _SUCCESS

    def _transfer(self, name: str, to: Ref, second: Operand, size: Value, device: Device) -> None:
        source = self._interpreter.library.pointee(second)
        if name == "Memset":
            device.clear(to.at, size)
        elif to.home or source.home:
            element = to.type if to.home else source.type
            of = element.array(max(size.data // element.size, 1))
            self._memory.store(Ref(of, to.home, to.at), self._memory.load(Ref(of, source.home, source.at)))
        else:
            device.copy(to.at, source.at, size)

    def _set(self, target: Ref, value: Value) -> None:
        self._memory.store(target, self._memory.convert(value, target.type))

    def _allocate(self, size: Value | None) -> int:
        address = region_of(symbol("allocation", len(self._run.allocations)))
        self._run.allocations[address >> REGION_BITS] = size or NONE
        return address

    def _is_conditional(self) -> bool:
        return any(guard.tags & UNCERTAIN for guard in self._state.guards)

    def _launch_by_call(self, roles: Sequence[str], call: Invocation) -> None:
        memory, given = self._memory, dict[str, list[Operand]]()
        for position, (role, argument) in enumerate(zip(roles, call.arguments, strict=False)):
            given.setdefault(role, []).extend(call.arguments[position:] if role == "arguments" else [argument])
        for shape in given.get("shape", ()):
            ref = self._interpreter.library.pointee(shape)
            for (_, field), member in ((ref.home and ref.home.members) or {}).items():
                given.setdefault(lanes().shape_fields.get(str(field), ""), []).append(member)
        arguments = [memory.value(each) for each in given.get("arguments", ())]
        for pointers in given.get("pointers", ()):
            first = self._interpreter.library.pointee(pointers)
            slots = sorted(first.home.slots.items()) if first.home else []
            arguments = [self._pointed_at(each) for _, each in slots]
        axes = [self._axes(given.get(role, ())) for role in ("grid", "block")]
        shared = [memory.value(each) for each in given.get("shared", ())]
        for kernel in given.get("kernel", ()):
            self.launch(call.at, memory.value(kernel), [*axes, *shared], arguments)

    def _pointed_at(self, pointer: Value) -> Value:
        home = self._interpreter.library.pointee(pointer).home
        if not home or not home.slots:
            return opaque("argument")
        return home.slots[0] if home.slots.keys() == {0} else Value(Type("record", ""), dict(home.slots))

    def _axes(self, parts: Sequence[Operand]) -> Value:
        """A `dim3`, from one value, from three, or from an opaque variable whose members were set."""
        memory = self._memory
        if len(parts) == 1 and type(whole := parts[0]) is Ref and whole.home and whole.home.members:
            parts = [whole.home.members.get((0, axis)) or Value(UINT, 1) for axis in "xyz"]
        if len(parts) == 1:
            return memory.value(parts[0])
        values = {
            at * UINT.size: memory.convert(memory.number(memory.value(each)), UINT) for at, each in enumerate(parts)
        }
        return (
            Value(builtin_types()["dim3"], dict.fromkeys((0, 4, 8), Value(UINT, 1)) | values)
            if parts
            else opaque("shape")
        )

    def needs_arguments(self, kernel: Value) -> bool:
        if self._device:
            return True
        relevance = self._relevance
        for callee in (each.data for each in alternatives(kernel)):
            for node in (each for each in callee.candidates if type(each) is Node):
                is_deduced = node.facts.is_template and (not callee.arguments or node in relevance.uses_shared)
                if (
                    node in relevance.touches_waves
                    or is_deduced
                    or "(*" in node.file.code[node.start : node.facts.body_start]
                    or self._run.root in relevance.touches_waves
                    or self._run.seen
                ):
                    return True
        return False

    def launch(self, at: ir.Syntax, kernel: Value, shape: Sequence[Value], arguments: Sequence[Value]) -> None:
        state, memory, dim3 = self._state, self._memory, builtin_types()["dim3"]
        if len(shape) < 2:
            return
        shapes = (self._interpreter.calls.converted(each, dim3, at) for each in shape[:2])
        grid, block = (
            [memory.convert(memory.part(each, offset, UINT), UINT) for offset in (0, 4, 8)] for each in shapes
        )
        shared = memory.convert(memory.number(shape[2]), ULONG) if len(shape) > 2 else Value(ULONG, 0)
        arguments = [frozen(each, memory) for each in arguments]
        # What a test of the width chooses follows the width, though it is written as a constant.
        chosen = WIDTH if any(guard.tags & WIDTH and not guard.tags & UNCERTAIN for guard in state.guards) else 0
        grid, block = ([each.tagged(chosen) for each in axes] for axes in (grid, block))
        for callee in (each.data for each in alternatives(kernel)):
            for node in self._kernels(callee, arguments):
                guards = tuple((guard.at, guard.tags) for guard in state.guards)
                launch = HostLaunch(
                    node,
                    at,
                    tuple(state.calls[1:]),
                    guards,
                    state.mask,
                    grid,
                    block,
                    shared,
                    [each.tagged(chosen if each.type.dtype else 0) for each in callee.arguments],
                    arguments,
                    state.undo is not None,
                    self._presets(node, at),
                )
                self._run.launches.append(launch)
                if self._device:
                    self._device.launch(launch)

    def _kernels(self, callee: Callee, arguments: Sequence[Value]) -> list[Node]:
        kernels = [each for each in callee.candidates if type(each) is Node and each.kind == "kernel"]
        if len(kernels) > 1 and arguments:
            best = self._interpreter.overloads.ranked(
                Callee(callee.name, kernels, arguments=callee.arguments), kernels, arguments
            )
            return [each.node for each in best if each.node] or kernels
        return kernels

    def _presets(self, kernel: Node, at: ir.Syntax) -> dict[int, Value]:
        """The variables that the host copies to the device, as far as this kernel reads them."""
        copied = self._relevance.copied_symbols
        if not copied or kernel.file.external:
            return {}
        wanted = set[int]()
        for node in self._program.graph.reached_by(kernel):
            for name in sorted(copied & node.names):
                scope = Scope({}, None, node.file, node.facts.scope)
                wanted.add(id(self._interpreter.evaluate(ir.Name(at.source, at.start, at.end, name), scope)))
        held = self._storage.globals.items()
        return {name: self._memory.load(ref) for name, ref in held if id(ref) in wanted and ref.type.kind != "array"}
