"""Calls, constructors and launches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from wavescope import limits
from wavescope.facts.references import LAUNCH_FUNCTIONS
from wavescope.knowledge.lanes import lanes
from wavescope.program import Node
from wavescope.program.symbols import ANY_ARITY
from wavescope.values import intrinsics, memory
from wavescope.values.code import count_arguments
from wavescope.values.indices import AXES
from wavescope.values.ir import Expr, Routine
from wavescope.values.objects import Closure, Functions, Group, Instance, Pointer, Scope, Type, type_of
from wavescope.values.places import Place
from wavescope.values.repeats import Repeats
from wavescope.values.trace import Launch
from wavescope.values.value import UNKNOWN, Trail, Value, join

if TYPE_CHECKING:
    from wavescope.values.evaluator import Evaluator

_DEEPEST_CALL = 12
_MOST_RUNS_PER_CALL = 6  # enough for a reduction that recurses over its five steps
_MOST_LAMBDA_RUNS = 2
_MOST_CANDIDATES = 24
_MOST_OVERLOADS = 2
_SMALL_FUNCTION = 700  # characters
_ONE = Value(1)


class Calls:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator = evaluator
        self._symbols = evaluator.program.symbols
        self._meanings = evaluator.store.meanings
        self._view = evaluator.view
        self._runs: Counter[tuple[Place, Place | None]] = Counter()
        self._repeats = Repeats(evaluator.trace)
        self._candidates = cache(self._worth_following)
        self._followed = 0
        self._return_type: Expr | None = None
        self.stack: Trail = ()
        self.leads_to_launch: set[Node] = set()  # host functions to follow although they are not small

    def functions(self, name: Expr, arguments: Sequence[Value], scope: Scope) -> Value:
        if name.text not in self._symbols.functions or not (caller := scope.caller or _any_function(scope)):
            return UNKNOWN
        owner = type_of(self._evaluator.evaluate(name.of, scope)) if name.of else None
        if owner and (methods := self._methods(owner, name.text)):
            return Value(target=Functions(methods, arguments, Instance(owner)))
        built = self._meanings.functions(
            name.text, name.of.text if name.of else "", "free", ANY_ARITY, caller, self._view
        )
        return Value(target=Functions(built, arguments, scope.this)) if built else UNKNOWN

    def _methods(self, owner: Type, name: str) -> list[Node]:
        if not owner.declared:
            return []
        file, facts = owner.declared
        named = self._meanings.methods(owner.name, name, file, self._view)
        inside = [node for node in named if node.file is file and facts.start < node.start < facts.end]
        return inside or named or [node for base in owner.bases for node in self._methods(base, name)]

    def call(self, expr: Expr, scope: Scope) -> Value:
        evaluator, callee = self._evaluator, expr.of
        assert callee
        arguments = evaluator.evaluate_all(expr.parts, scope)
        if callee.kind == "field":
            return self._method_call(expr, callee, arguments, scope)
        if callee.text in LAUNCH_FUNCTIONS:
            return self._runtime_launch(expr, arguments, scope)
        target = evaluator.evaluate(callee, scope).target
        if type(target) is Instance and (operators := self._methods(target.type, "operator()")):
            target = Functions(operators, (), target)
        if type(target) is Type:
            return self.construct(target, arguments, evaluator.place(expr, scope))
        if type(target) is Closure:
            return self._run_closure(target, arguments, expr, scope)
        if type(target) is Functions and (result := self._follow(target, arguments, expr, scope)):
            return result
        for argument in arguments:  # a dispatcher or an algorithm will call the lambda that it is given
            if type(argument.target) is Closure:
                self._run_closure(argument.target, [], expr, scope)
        if type(target) is Functions:
            return self._not_followed(target, arguments, expr, scope)
        return intrinsics.provided_function(evaluator, callee.text, expr, arguments, scope)

    def _not_followed(self, functions: Functions, arguments: list[Value], call: Expr, scope: Scope) -> Value:
        node = functions.nodes[0]
        if "&" in node.file.code[node.facts.name_start : node.facts.body_start]:
            for each in call.parts:
                if (
                    each.kind == "name"
                    and (holder := scope.holder(each.text))
                    and holder.names[each.text].constant == 0
                ):
                    self._evaluator.forget(holder, each.text)
        return intrinsics.unknown_result(self._evaluator, arguments)

    def _method_call(self, expr: Expr, callee: Expr, arguments: list[Value], scope: Scope) -> Value:
        evaluator, place = self._evaluator, self._evaluator.place(expr, scope)
        assert callee.of
        owner = evaluator.evaluate(callee.of, scope)
        if type(owner.target) is Group:
            return intrinsics.group_method(evaluator, owner, callee.text, arguments, place)
        instance = memory.instance_of(owner)
        if instance and instance.type.name in lanes().warp_classes and not instance.type.declared:
            return self._warp_class_call(instance, expr, scope)
        nodes = self._methods(instance.type, callee.text) if instance else []
        if not nodes and scope.caller and callee.text in self._symbols.functions:
            named = self._meanings.functions(callee.text, "", "member", len(arguments), scope.caller, self._view)
            nodes = [node for node in named if node in evaluator.relevance.touches_waves]
        functions = Functions(nodes, evaluator.template_arguments(callee, scope) if callee.parts else (), instance)
        return (nodes and self._follow(functions, arguments, expr, scope)) or intrinsics.unknown_result(
            self._evaluator, arguments
        )

    def _warp_class_call(self, instance: Instance, call: Expr, scope: Scope) -> Value:
        evaluator = self._evaluator
        span = intrinsics.warp_class_width(evaluator, instance, evaluator.place(call, scope))
        if not span:
            return UNKNOWN
        evaluator.trace.widths.append(span)
        result = Value(marks=(span,))
        if instance.type.name == "WarpScan" and len(call.parts) > 1:
            memory.store(evaluator, call.parts[1], result, call, scope)
        return result

    def _follow(self, functions: Functions, arguments: list[Value], call: Expr, scope: Scope) -> Value | None:
        """Evaluate the callee, if that can tell anything."""
        if self._followed >= limits.MAX_FOLLOWED_CALLS:
            self._evaluator.trace.exhausted = True
            return None
        nodes = self._candidates(
            tuple(functions.nodes), len(arguments), _is_telling([*arguments, *functions.arguments])
        )
        if not nodes:
            return None
        run = self._evaluator.place(call, scope), self.stack[0] if self.stack else None
        if len(self.stack) >= _DEEPEST_CALL or self._runs[run] >= _MOST_RUNS_PER_CALL:
            self._repeats.cut_short += 1
            return None
        self._runs[run] += 1
        self._followed += 1
        first, *others = self._best(nodes, functions) if len(nodes) > 1 else nodes
        result = self._run(first, functions, arguments, call, scope)
        for node in others:
            result = join(result, self._run(node, functions, arguments, call, scope))
        return result

    def _worth_following(self, nodes: tuple[Node, ...], arity: int, is_telling: bool) -> list[Node]:
        fitting = (node for node in nodes if node.kind != "kernel" and self._symbols.takes(node, arity))
        return list(islice((node for node in fitting if self._is_worth_following(node, is_telling)), _MOST_CANDIDATES))

    def _best(self, nodes: list[Node], functions: Functions) -> list[Node]:
        """A specialization that surely fits hides the other overloads."""
        general = []
        for node in nodes:
            code, routine = self._evaluator.store.function(node, self._evaluator.view)
            if not routine or not routine.specialization:
                general.append(node)
            elif self._evaluator.matches(routine, functions.arguments, Scope(code, node.facts.scope)):
                return [node]
        return (general or nodes)[:_MOST_OVERLOADS]

    def _is_worth_following(self, node: Node, is_telling: bool) -> bool:
        relevance = self._evaluator.relevance
        if node in self.leads_to_launch or (node.runs_on_device and node in relevance.touches_waves):
            return True
        if node.runs_on_device and node in relevance.uses_shared:
            return True
        if node.end - node.start > _SMALL_FUNCTION * (
            3 if node in relevance.reads_indices or not node.runs_on_device else 1
        ):
            return False
        if not node.runs_on_device and self._evaluator.program.graph.kernels_launched_by(node):
            return False
        return is_telling or node in relevance.reads_indices or node in relevance.uses_width

    def _run(self, node: Node, functions: Functions, arguments: list[Value], call: Expr, caller: Scope) -> Value:
        evaluator = self._evaluator
        code, routine = evaluator.store.function(node, evaluator.view)
        if not routine:
            return intrinsics.unknown_result(self._evaluator, arguments)
        this = functions.this if node.facts.is_method else None

        def follow() -> Value:
            scope = Scope(code, node.facts.scope, this=this, caller=node, uncertainty=evaluator.uncertainty)
            evaluator.bind_template(routine, functions.arguments, scope)
            self._deduce(routine, arguments, scope)
            defaults = self._declared_defaults(node, len(arguments)) if len(arguments) < len(routine.parameters) else []
            return self._invoke(routine, [*arguments, *defaults], scope, call, caller)

        if this or node in self.leads_to_launch or routine.writes_through_reference:
            return follow()
        return self._repeats.call((node, len(arguments), evaluator.guards), [*arguments, *functions.arguments], follow)

    def _deduce(self, routine: Routine, arguments: list[Value], scope: Scope) -> None:
        for parameter, argument in zip(routine.parameters, arguments, strict=False) if scope.names else ():
            name = parameter.of.text if parameter.of else ""
            if name in scope.names and not scope.names[name].target:
                if type(argument.target) is Instance:
                    scope.names[name] = Value(target=argument.target.type)
                elif argument.ballot and argument.bits:
                    scope.names[name] = Value(target=Type(name, argument.bits // 8, True, True))

    def _declared_defaults(self, node: Node, given: int) -> list[Value]:
        """Default arguments that only a prototype states."""
        evaluator = self._evaluator
        for declared in self._symbols.declared(node.name, node.file):
            if (
                declared.facts.kind == "prototype"
                and "=" in declared.file.code[declared.facts.body_start : declared.facts.end]
            ):
                code, parameters = evaluator.store.prototype(declared, evaluator.view)
                scope = Scope(code, declared.facts.scope)
                return [evaluator.evaluate(each.value, scope) if each.value else UNKNOWN for each in parameters[given:]]
        return []

    def _run_closure(self, closure: Closure, arguments: list[Value], call: Expr, caller: Scope) -> Value:
        closure.runs += 1
        if closure.runs > _MOST_LAMBDA_RUNS:
            return intrinsics.unknown_result(self._evaluator, arguments)
        return self._invoke(closure.routine, arguments, closure.scope.nested(self._evaluator.uncertainty), call, caller)

    def _invoke(self, routine: Routine, arguments: list[Value], scope: Scope, call: Expr, caller: Scope) -> Value:
        evaluator = self._evaluator
        passed, written = list(arguments), {}
        for index, (value, expr) in enumerate(zip(arguments, call.parts, strict=False)):
            if value.trail or value.ballot:
                written[index] = evaluator.place(expr, caller)
                passed[index] = value.handed_on(written[index])
        outer, self.stack = self.stack, (*self.stack, evaluator.place(call, caller))
        result = self.run_body(routine, passed, scope, written)
        self.stack = outer
        for parameter, argument in zip(routine.parameters, call.parts, strict=False):
            if parameter.is_reference and argument.kind == "name" and (holder := caller.holder(argument.text)):
                evaluator.rebind(holder, argument.text, scope.names.get(parameter.text, UNKNOWN))
        return result

    def run_body(
        self, routine: Routine, arguments: Sequence[Value], scope: Scope, written: Mapping[int, Place] | None = None
    ) -> Value:
        evaluator = self._evaluator
        for index, parameter in enumerate(routine.parameters):
            if index < len(arguments):
                value = arguments[index]
            else:
                value = evaluator.evaluate(parameter.value, scope) if parameter.value else UNKNOWN
            if not parameter.parts:
                value = evaluator.convert(value.as_constant(), parameter.of, parameter, scope)
            elif not value.target:  # an array
                value = value.but(target=Pointer(None))
            if value.ballot and written and index in written and value.bits != arguments[index].bits:
                evaluator.trace.mask_uses.append(
                    evaluator.trace.mask_uses[-1]._replace(use="further", at=written[index])
                )
            scope.names[parameter.text] = value
        saved = evaluator.result, evaluator.guards, self._return_type
        evaluator.result, self._return_type = None, routine.of
        evaluator.execute_all(routine.parts, scope)
        result = evaluator.result or UNKNOWN
        evaluator.result, evaluator.guards, self._return_type = saved
        evaluator.left = False
        return result

    def returned(self, value: Value, statement: Expr, scope: Scope) -> Value:
        converted = self._evaluator.convert(value, self._return_type, statement, scope)
        return converted.handed_on(self._evaluator.place(statement, scope))

    def adopt(self, value: Value, wanted: Type, place: Place) -> Value:
        """A value stored in a type that is no integer."""
        listed = type_of(value)
        if listed and listed.name == "{}":
            return self.construct(wanted, list(listed.arguments), place)
        if wanted.name == "thread_block_tile" and wanted.arguments and type(value.target) is not Group:
            return Value(target=Group(wanted.arguments[0]))
        if wanted.name == "bool":
            return Value(marks=value.marks) if value.ballot else value.but(bits=0)
        if wanted.size:
            return Value(marks=value.marks, role=value.role if value.role == "from-shared" else "")
        if wanted.name == "dim3" and not value.target:
            return self.construct(wanted, [value], place)
        return value if value.target or not wanted.declared else value.but(target=Instance(wanted))

    def construct(self, built: Type, arguments: list[Value], place: Place) -> Value:
        evaluator = self._evaluator
        if built.size:
            return evaluator.convert_to(arguments[0], built, place) if arguments else UNKNOWN
        if len(arguments) == 1 and isinstance(arguments[0].target, Instance | Group):
            return arguments[0]
        instance = Instance(built)
        if built.name == "dim3":
            is_unknown = len(arguments) == 1 and not arguments[0].bits and arguments[0].constant is None
            rest = arguments[0] if is_unknown and arguments[0].marked("parameter") else UNKNOWN if is_unknown else _ONE
            sizes = [each.handed_on(place) for each in arguments]
            instance.fields = dict(zip(AXES, [*sizes, rest, rest, rest], strict=False))
        elif built.name in lanes().warp_classes and not built.declared:
            if arguments and (span := intrinsics.warp_class_width(evaluator, instance, place)):
                evaluator.trace.warp_objects.append((span, self._slots_within(place), place))
        elif constructors := self._methods(built, built.name):
            call = Expr("call", place.start, place.end)
            self._follow(Functions(constructors, (), instance), arguments, call, Scope(place.code, ""))
        else:
            for name, value in zip(self.field_names(built), arguments, strict=False):
                member = evaluator.names.member(built, name) if value.ballot else None
                instance.fields[name] = memory.as_declared(evaluator, member or UNKNOWN, value.handed_on(place), place)
        return Value(target=instance)

    def _slots_within(self, place: Place) -> Value:
        """What picked the storage that a constructor is given."""
        last = self._evaluator.trace.accesses[-1:]
        inside = (each for each in last if each.at.code is place.code and place.start <= each.at.start < place.end)
        return next((Value(marks=each.marks) for each in inside), UNKNOWN)

    def field_names(self, owner: Type) -> list[str]:
        if not owner.declared:
            return []
        file, facts = owner.declared
        members = (each for each in file.facts.declarations if facts.start < each.start < facts.end)
        fields = (each for each in members if each.kind == "variable" and each.scope == owner.scope)
        return [name for each in fields if "static" not in file.code[each.start : each.end] for name in each.names]

    def launch(self, expr: Expr, scope: Scope) -> Value:
        evaluator = self._evaluator
        assert expr.of
        callee, (shape, given) = evaluator.evaluate(expr.of, scope), expr.parts
        kernels = callee.target.nodes if type(callee.target) is Functions else ()
        are_read = not evaluator.relevance.touches_waves.isdisjoint(kernels)
        brackets = evaluator.place(given, scope)
        arguments = self._launch_arguments(brackets, scope) if are_read else [UNKNOWN] * count_arguments(brackets.text)
        configuration = evaluator.evaluate_all(shape.parts, scope)
        return self._record_launch(callee, configuration, arguments, expr, scope)

    def _launch_arguments(self, brackets: Place, scope: Scope) -> list[Value]:
        inner = scope.nested(self._evaluator.uncertainty)
        inner.code, given = self._evaluator.store.launch_arguments(brackets)
        return self._evaluator.evaluate_all(given, inner)

    def _runtime_launch(self, expr: Expr, arguments: list[Value], scope: Scope) -> Value:
        assert expr.of
        if len(arguments) < 2:
            return UNKNOWN
        if LAUNCH_FUNCTIONS[expr.of.text]:
            settings = memory.instance_of(arguments[0])
            fields = settings.fields if settings else {}
            configuration = [fields.get(name, UNKNOWN) for name in ("gridDim", "blockDim", "dynamicSmemBytes")]
            return self._record_launch(arguments[1], configuration, arguments[2:], expr, scope)
        if expr.of.text == "hipLaunchKernelGGL":
            return self._record_launch(arguments[0], arguments[1:4], arguments[5:], expr, scope)
        return self._record_launch(arguments[0], arguments[1:3] + arguments[4:5], [], expr, scope)

    def _record_launch(
        self, callee: Value, configuration: list[Value], arguments: list[Value], expr: Expr, scope: Scope
    ) -> Value:
        evaluator, place = self._evaluator, self._evaluator.place(expr, scope)
        grid, block, shared_bytes, *_ = *configuration, UNKNOWN, UNKNOWN, UNKNOWN
        if isinstance(functions := callee.target, Functions):
            kernels = [node for node in functions.nodes if node.kind == "kernel"]
            shape = _dimensions(grid), _dimensions(block), shared_bytes
            for kernel in [node for node in kernels if self._symbols.takes(node, len(arguments))] or kernels:
                found = Launch(kernel, *shape, list(functions.arguments), arguments, place, bool(evaluator.uncertainty))
                evaluator.trace.launches.append(found)
        return UNKNOWN


def _is_telling(given: list[Value]) -> bool:
    for each in given:
        if each.trail or each.marks or each.role == "thread" or each.ballot:
            return True
    return not given


def _dimensions(value: Value) -> tuple[Value, Value, Value]:
    if instance := memory.instance_of(value):
        x, y, z = (instance.fields.get(axis, UNKNOWN) for axis in AXES)
        return x, y, z
    rest = _ONE if value.bits or value.constant else UNKNOWN
    return value, rest, rest


def _any_function(scope: Scope) -> Node | None:
    """A declaration at file scope sees what the functions of its file see."""
    return next(iter(scope.file.functions), None) or next(iter(scope.file.macros), None)
