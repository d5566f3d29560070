"""The host or the device pass of a build: an interpreter, and how it enters a function with stand-ins."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from wavescope.interp.code import Code
from wavescope.interp.domain import Explorer, Names, Observer, Storage
from wavescope.interp.engine import Interpreter
from wavescope.interp.overloads import Overload
from wavescope.interp.scopes import Callee, ClassType
from wavescope.interp.state import OutOfSteps
from wavescope.interp.types import TEMPLATE
from wavescope.interp.values import NONE, Braced, Operand, Ref, Value, as_type, opaque
from wavescope.lanes.exploring import Landmarks
from wavescope.lanes.marks import PARAMETER, Marks
from wavescope.lanes.records import BlindSpot, Run
from wavescope.lanes.relevance import Relevance
from wavescope.lanes.widths import WrittenWidths
from wavescope.program import Node, Program, View
from wavescope.program.bodies import Bodies
from wavescope.program.resolve import Resolver
from wavescope.syntax import ir


class FileAnalysis:
    """What the machines of one file's analysis share."""

    def __init__(self, program: Program, bodies: Bodies, resolver: Resolver, relevance: Relevance) -> None:
        self.program = program
        self.bodies = bodies
        self.resolver = resolver
        self.relevance = relevance
        self.marks = Marks()
        self.places: dict[ir.Syntax, object] = {}
        self.wave_sites = Landmarks(relevance.wave_names)
        self.outlined_sites = Landmarks(relevance.outlined_names)
        self.launch_sites = Landmarks(relevance.launching_names | relevance.width_names, "<<<")


class _Domain(Struct):
    names: Names
    storage: Storage
    observer: Observer
    explorer: Explorer


class Pass:
    """The host or the device pass of a build."""

    def __init__(self, analysis: FileAnalysis, view: View, width: int) -> None:
        self.domain = _Domain(None, None, None, None)  # type: ignore[arg-type]  # each run sets its own
        self.interpreter = Interpreter(Code(analysis.program, analysis.bodies, analysis.resolver, view), self.domain)
        self.widths = WrittenWidths(analysis.program, analysis.bodies, view, width)
        self.entered: set[Node] = set()

    def finish(self, run: Run, action: Callable[[], object]) -> Run:
        name = run.root.name if run.root else "a declaration"
        try:
            action()
            run.is_finished = True
        except (OutOfSteps, RecursionError):
            run.gaps.append(BlindSpot("budget", run.root or ir.NOTHING, f"`{name}` is too large to follow to its end"))
        run.cost = self.interpreter.state.steps
        return run

    def enter(
        self,
        node: Node,
        template: Sequence[Value] = (),
        arguments: Sequence[Value] | None = None,
        per_thread: Callable[[int, Operand], Operand] | None = None,
    ) -> Operand:
        """Calls a function, with stand-ins for whatever is not given."""
        interpreter = self.interpreter
        if node in self.entered or not (overload := interpreter.overloads.load(node)):
            return NONE
        self.entered.add(node)
        try:
            callee = self._callee(node, template)
            if not arguments or not interpreter.overloads.takes(overload, len(arguments)):
                arguments = self._stand_ins(overload, callee, per_thread)
            return interpreter.calls.run(overload, callee, arguments, overload.function)
        finally:
            self.entered.discard(node)

    def _stand_ins(
        self, overload: Overload, callee: Callee, per_thread: Callable[[int, Operand], Operand] | None
    ) -> list[Value]:
        interpreter, values = self.interpreter, []
        scope, _ = interpreter.overloads.scope(overload, callee, ())
        for position, parameter in enumerate(overload.function.parameters):
            of = as_type(interpreter.evaluate(parameter.type or ir.NOTHING, scope))
            of = of.element.pointer if of.kind == "array" and of.element and not parameter.is_reference else of
            unknown = opaque("parameter", position, of=of) if of.kind == "opaque" else opaque("parameter", position)
            value: Operand = interpreter.memory.convert(unknown, of)
            if (
                type(pointee := of.element or of) is ClassType
                and not interpreter.code.view.device
                and interpreter.classes.methods(pointee, pointee.name)
            ):
                made = self._object(pointee, "")
                value = interpreter.memory.pointer_to(made) if of.element else made
            elif parameter.value and per_thread:
                value = interpreter.evaluate(parameter.value, scope)
            elif per_thread:
                value = per_thread(position, value)
            is_given = of.kind in ("int", "record") and type(value) is Value and not interpreter.code.view.device
            values.append(interpreter.memory.value(value).tagged(PARAMETER if is_given else 0))
        return values

    def _callee(self, node: Node, template: Sequence[Value]) -> Callee:
        interpreter, (namespace, _, class_name) = self.interpreter, node.facts.scope.rpartition("::")
        owner = None
        if class_name and (declared := interpreter.code.declarations(class_name, "", node.file, namespace)):
            found = interpreter.lookup.declared(class_name, declared)
            if type(found) is Value and found.type is TEMPLATE:
                found = interpreter.classes.instantiate(found.data, ())
            owner = found and as_type(found)
        if type(owner) is not ClassType:
            return Callee(node.name, [node], arguments=template)
        return Callee(node.name, [node], owner.scope, self._object(owner, node.name), template)

    def _object(self, of: ClassType, method: str) -> Ref:
        """As a constructor leaves it, with stand-ins in the fields that are still zero."""
        interpreter, memory = self.interpreter, self.interpreter.memory
        this = memory.new(of)
        constructors = [
            each for each in map(interpreter.overloads.load, interpreter.classes.methods(of, of.name)) if each
        ]
        if constructors and method != of.name:
            simplest = min(constructors, key=lambda each: (len(each.function.parameters), each.function.text))
            callee = Callee(of.name, [], of.scope, this)
            given = [opaque("constructor", at) for at in range(len(simplest.function.parameters))]
            interpreter.calls.run(simplest, callee, given, simplest.function)
        elif not constructors:
            interpreter.calls.initialize(this, Braced(()), ir.NOTHING)
        assert this.home
        for offset, unknown in memory.convert(opaque("this"), of).data.items():
            held = this.home.slots.get(offset)
            if held is None or (type(held.data) is int and held.data == 0):
                this.home.slots[offset] = unknown
        return this
