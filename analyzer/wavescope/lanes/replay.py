"""Runs a launcher from start to end with its kernels, to see what becomes of results that are laid out by wave."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wavescope import limits
from wavescope.interp.values import OPAQUE, REGION_BITS, Ref, Value, region_of, symbol
from wavescope.lanes.buffers import Buffers, Written
from wavescope.lanes.compare import close
from wavescope.lanes.exploring import Plan
from wavescope.lanes.inputs import ALIKE, CELLS, Inputs
from wavescope.lanes.launches import is_runnable, launch_for
from wavescope.lanes.machine import Machine
from wavescope.lanes.marks import CUT, TICKET
from wavescope.lanes.records import HostLaunch, Run
from wavescope.program import Node
from wavescope.syntax.ir import Syntax

_SMALLER_SIZES = (64, 16)
_REPORTS = region_of(symbol("printed or returned"))
_ONE_THREAD = np.ones(1, bool)
_FIRST_GROUP = np.zeros(1, np.int64)


class Misread(NamedTuple):
    """A result of the launcher that changes with the width, although it has the same size."""

    region: int
    tags: int
    launches: list[Syntax]
    on_nvidia: float
    on_target: float


class _Device:
    def __init__(self, machine: Machine, inputs: Inputs, choice: int) -> None:
        self.buffers = Buffers(inputs)
        self.runs: list[Run] = []
        self.is_exact = True
        self._machine = machine
        self._choice = choice
        self._reported = 0

    def launch(self, host: HostLaunch) -> None:
        launch = launch_for(host, self._choice)
        if not is_runnable(launch) or launch.total > limits.MAX_EMULATED_THREADS or len(self.runs) > 32:
            self.is_exact = False
        if self.is_exact:
            run = self._machine.run_kernel(launch, self.buffers, Plan(is_exhaustive=True), whole=True)
            self.is_exact = run.is_finished and not run.was_cut
            self.runs.append(run)

    def load(self, ref: Ref) -> Value:
        addresses = np.array([ref.at]).ravel()[:1]
        value, _ = self.buffers.load(int(addresses[0]) >> REGION_BITS, addresses, ref.type, _FIRST_GROUP, _ONE_THREAD)
        return Value(value.type, value.data[0].item(), value.tags | ref.tags)

    def store(self, ref: Ref, value: Value) -> None:
        addresses, data = np.array([ref.at]).ravel()[:1], np.array([value.data], value.type.dtype).ravel()[:1]
        self.buffers.store(int(addresses[0]) >> REGION_BITS, addresses, data, value.type.size, value.tags | ref.tags)

    def copy(self, to: int, source: int, size: Value) -> None:
        if (held := self.buffers.written.get(source >> REGION_BITS)) is None:
            return
        target = self.buffers.written.setdefault(to >> REGION_BITS, Written())
        offsets = np.arange(min(int(size.data), CELLS))
        cells, from_cells = (to + offsets) % CELLS, (source + offsets) % CELLS
        for into, out_of in ((target.reals, held.reals), (target.integers, held.integers), (target.kinds, held.kinds)):
            into[cells] = out_of[from_cells]
        target.tags |= held.tags | size.tags
        target.sizes |= held.sizes
        held.is_read, target.is_read = True, False

    def report(self, results: Sequence[Value]) -> None:
        for each in (each for each in results if each.type.kind in ("int", "float", "bool")):
            self._reported += 1
            self.store(Ref(each.type, None, _REPORTS + self._reported), each)

    def clear(self, to: int, size: Value) -> None:
        addresses = to + np.arange(min(int(size.data), CELLS))
        self.buffers.store(to >> REGION_BITS, addresses, np.zeros(len(addresses), np.int64), 1, 0)


def replay(root: Node, choice: int, narrow: Machine, wide: Machine) -> list[Misread] | None:
    """The results are what it prints or returns, and the buffers that nothing reads after their last store.

    None if the launcher cannot be run exactly, with that choice of sizes or with smaller ones.
    """
    choices = dict.fromkeys((choice, *map(ALIKE.index, _SMALLER_SIZES)))
    results = (_replay(root, each, narrow, wide) for each in choices)
    return next((each for each in results if each is not None), None)


def _replay(root: Node, choice: int, narrow: Machine, wide: Machine) -> list[Misread] | None:
    inputs = Inputs()
    devices = [_Device(machine, inputs, choice) for machine in (wide, narrow)]
    for machine, device in zip((wide, narrow), devices, strict=True):
        if not machine.run_launcher(root, None, choice, device).is_finished or not device.is_exact or not device.runs:
            return None
    after, before = (device.buffers.written for device in devices)
    shared = {region for device in devices for run in device.runs for region in run.shared}
    launches = [run.launch.host.at for run in devices[0].runs if run.launch and run.launch.host]
    found = []
    for region in sorted(after.keys() & before.keys() - shared):
        first, second = before[region], after[region]
        if second.is_read or second.tags & (TICKET | CUT) or not np.array_equal(first.kinds != 0, second.kinds != 0):
            continue
        cells = np.flatnonzero(first.kinds)
        values = [np.where(each.kinds[cells] == 1, each.reals[cells], each.integers[cells]) for each in (first, second)]
        if (changed := np.flatnonzero(~close(*values))).size and not (first.tags | second.tags) & OPAQUE:
            found.append(
                Misread(region, second.tags, launches, values[0][changed[0]].item(), values[1][changed[0]].item())
            )
    return found
