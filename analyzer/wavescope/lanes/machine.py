"""One build on one wave size: runs its launchers and its kernels."""

from collections.abc import Callable, Sequence, Set
from functools import cached_property
from math import prod

import numpy as np

from wavescope import limits
from wavescope.interp.scopes import Callee, Scope
from wavescope.interp.values import NONE, UNCERTAIN, Operand, Ref, Value, region_of, symbol
from wavescope.knowledge.targets import Target
from wavescope.lanes.buffers import Buffers
from wavescope.lanes.device import DeviceNames
from wavescope.lanes.exploring import DeviceExplorer, HostExplorer, OutlineExplorer, Plan
from wavescope.lanes.host import HostNames
from wavescope.lanes.host_memory import Device, HostStorage
from wavescope.lanes.inputs import CHOICES, Inputs
from wavescope.lanes.marks import WIDTH
from wavescope.lanes.passes import FileAnalysis, Pass
from wavescope.lanes.recorder import Recorder
from wavescope.lanes.records import Launch, Run
from wavescope.lanes.storage import DeviceStorage
from wavescope.lanes.threads import threads_of
from wavescope.lanes.transfer import Transfer
from wavescope.program import Node, SourceFile, View
from wavescope.syntax import ir

_SAMPLED_THREADS = 512  # of a grid that need not be emulated whole
_ONE = (1, 1, 1)


class Machine:
    def __init__(self, analysis: FileAnalysis, target: Target | None, width: int) -> None:
        self.analysis = analysis
        self.target = target
        self.width = width

    @cached_property
    def _host(self) -> Pass:
        return Pass(self.analysis, View(self.target, False), self.width)

    @cached_property
    def _device(self) -> Pass:
        return Pass(self.analysis, View(self.target, True), self.width)

    def run_launcher(
        self, root: Node, way: Set[Node] | None, choice: int | None = None, device: Device | None = None
    ) -> Run:
        """With a thread for each choice of stand-ins, or for one choice with a device that runs the launches."""
        analysis, host, run = self.analysis, self._host, Run(root)
        interpreter, domain = host.interpreter, host.domain
        interpreter.start(CHOICES if choice is None else 1, limits.MAX_LAUNCHER_STEPS)
        domain.observer = recorder = Recorder(run, interpreter.state, analysis.marks, host.widths, None)
        domain.storage = storage = HostStorage(interpreter, analysis.relevance, self._setter(root, way), choice, device)
        domain.names = HostNames(
            interpreter, recorder, storage, analysis.program, analysis.relevance, self.width, device
        )
        domain.explorer = HostExplorer(
            recorder, interpreter, analysis.launch_sites, Plan(), analysis.places, analysis.relevance, way
        )

        def action() -> None:
            result = interpreter.memory.value(host.enter(root))
            if device:
                device.report([*result.data.values()] if type(result.data) is dict else [result])

        return host.finish(run, action)

    def _setter(self, root: Node, way: Set[Node] | None) -> Callable[[Node], object]:
        """Runs a function that sets a global variable. The launches that it makes are not the root's."""

        def call(writer: Node) -> None:
            host = self._host
            if writer is not root and writer not in (way or ()) and self.analysis.program.is_built(writer, self.target):
                state, run = host.interpreter.state, host.domain.observer.run  # type: ignore[attr-defined]
                mask, count, launches = state.mask, state.count, len(run.launches)
                host.enter(writer)
                state.run_only(mask, count)
                del run.launches[launches:]

        return call

    def _start(self, run: Run, launch: Launch, buffers: Buffers, plan: Plan, in_outline: bool = False) -> Transfer:
        analysis, device = self.analysis, self._device
        interpreter, domain, host = device.interpreter, device.domain, launch.host
        threads = threads_of(launch.grid, launch.block, run.blocks, self.width)
        interpreter.start(threads.size, limits.MAX_RUN_STEPS * (4 if plan.is_generous else 1), in_outline)
        interpreter.state.run_only(threads.exists, threads.per_block * run.blocks)
        domain.observer = recorder = Recorder(run, interpreter.state, analysis.marks, device.widths, threads)
        explorer, sites = (
            (OutlineExplorer, analysis.outlined_sites) if in_outline else (DeviceExplorer, analysis.wave_sites)
        )
        domain.explorer = explorer(recorder, interpreter.state, sites, plan, analysis.places)
        domain.storage = storage = DeviceStorage(interpreter, recorder, threads, buffers, launch.choice)
        domain.names = DeviceNames(interpreter, recorder, storage, threads, launch, plan)
        transfer = Transfer(interpreter, launch.choice)
        if host:
            storage.dynamic_size = transfer.value(host.shared)
            storage.presets = {name: transfer.value(each) for name, each in host.presets.items()}
        return transfer

    def run_kernel(self, launch: Launch, buffers: Buffers, plan: Plan, whole: bool, in_outline: bool = False) -> Run:
        """Or a device function that no kernel calls."""
        most = (
            limits.MAX_EMULATED_THREADS if whole and launch.total <= limits.MAX_EMULATED_THREADS else _SAMPLED_THREADS
        )
        blocks = 1 if in_outline else min(max(most // launch.threads, 1 + whole), prod(launch.grid))
        run, host, device = Run(launch.kernel, launch, blocks), launch.host, self._device
        run.seen = (launch.block_tags | launch.grid_tags | (host.shared.tags if host else 0)) & WIDTH

        def action() -> None:
            transfer = self._start(run, launch, buffers, plan, in_outline)
            template = self._settings(transfer, host.template, "template") if host else []
            arguments = self._settings(transfer, host.arguments, "argument") if host else None
            for each in (*template, *(arguments or ())):
                run.seen |= each.tags & WIDTH
            is_helper = launch.kernel.kind != "kernel"
            result = device.enter(launch.kernel, template, arguments, self._own_argument if is_helper else None)
            if is_helper and result.type.dtype and (state := device.interpreter.state).count:
                own = region_of(symbol("result")) + np.arange(state.size) * result.type.size
                device.interpreter.memory.store(Ref(result.type, None, own), device.interpreter.memory.value(result))

        return device.finish(run, action)

    def _settings(self, transfer: Transfer, values: Sequence[Value], kind: str) -> list[Value]:
        """Each constant is marked, so that the run shows which of them bear on the lanes."""
        marks = self.analysis.marks
        return [
            each.tagged(marks.setting(kind, position)) if each.type.dtype and not each.tags & UNCERTAIN else each
            for position, each in enumerate(map(transfer.value, values))
        ]

    def _own_argument(self, position: int, stand_in: Operand) -> Operand:
        """A helper's first argument, and its real numbers, are each thread's data."""
        of, interpreter = stand_in.type, self._device.interpreter
        if of.kind == "float" or (position == 0 and (of.kind in ("int", "bool") or of.name[:1] == "#")):
            return Ref(of, None, region_of(position) + np.arange(interpreter.state.size) * of.size)
        return stand_in

    def run_syntax(
        self,
        syntax: Callable[[View], Sequence[ir.Syntax]],
        file: SourceFile,
        namespace: str,
        kernel: Launch | None = None,
    ) -> tuple[Run, Value]:
        """Declarations or an expression, outside any function or with a launched kernel's template arguments."""
        device, run, results = self._device, Run(None), [NONE]
        interpreter = device.interpreter

        def action() -> None:
            blank = kernel or Launch(None, _ONE, _ONE, 0)  # type: ignore[arg-type]
            transfer = self._start(run, blank, Buffers(Inputs()), Plan(), in_outline=True)
            scope = Scope({}, None, file, namespace)
            if kernel and (overload := interpreter.overloads.load(kernel.kernel)):
                template = [*map(transfer.value, kernel.host.template)] if kernel.host else []
                scope, _ = interpreter.overloads.scope(overload, Callee("", [], arguments=template), ())
            results.extend(
                interpreter.memory.value(interpreter.evaluate(each, scope)) for each in syntax(interpreter.code.view)
            )

        return device.finish(run, action), results[-1]
