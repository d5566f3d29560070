"""Fits the estimate to whole ports, and scores it beside a constant and the lines of code.

    python -m benchmarks.effort.ports 'clones/{owner}+{name}/.git' STORE [--each]

ports.csv is model-labelled. Its 18 given counts are of ports that AMD's MOAT project and others published; the rest are
counted from the commits by labelling.py. Each repository must be cloned.
STORE keeps what the audits gave: empty it after a change to the rules.
Exits with 1 if the fit differs from rules/effort.toml, or if the range holds too few ports.
"""

import argparse
import sys
from collections.abc import Sequence
from math import exp, log
from pathlib import Path
from statistics import median

from benchmarks.effort.port_fitting import Method, by_audit, by_constant, by_size, fit, leaving_one_out
from benchmarks.effort.port_samples import Port, load_ports, shipped_weights
from benchmarks.effort.scores import spearman
from wavescope.knowledge.effort import effort_model

METHODS: dict[str, Method] = {"wavescope": by_audit, "one constant": by_constant, "lines of code": by_size}
FEWEST_IN_RANGE = 0.75


def share_in_range(guesses: Sequence[float], ports: Sequence[Port]) -> float:
    low, high = effort_model().port_range
    pairs = zip(guesses, ports, strict=True)
    return sum(guess * low <= port.edited_lines <= guess * high for guess, port in pairs) / len(ports)


def print_scores(title: str, guesses: dict[str, list[float]], ports: Sequence[Port], each: bool) -> None:
    reals = [port.edited_lines for port in ports]
    print(f"\n{title}: {len(ports)} ports")
    print(f"{'':15}{'within 2x':>10}{'in range':>10}{'median ratio':>14}{'typical factor':>16}{'Spearman':>10}")
    for name, own in guesses.items():
        ratios = [max(guess, 1) / real for guess, real in zip(own, reals, strict=True)]
        close = sum(0.5 <= ratio <= 2 for ratio in ratios) / len(ports)
        factor = exp(sum(abs(log(ratio)) for ratio in ratios) / len(ports))
        rank = f"{spearman(own, reals):.2f}" if name != "one constant" else ""
        print(f"{name:15}{close:10.2f}{share_in_range(own, ports):10.2f}{median(ratios):14.2f}{factor:16.2f}{rank:>10}")
    for port, guess in zip(ports, guesses["wavescope"], strict=True) if each else ():
        print(f"  {port.name}: {guess:.0f} for {port.edited_lines}")


def print_bounds(ports: Sequence[Port]) -> None:
    print("\nPorts of matrix code, CUTLASS and Triton: full parity against the real lines")
    for port in ports:
        print(f"  {port.name}: {port.parity:.0f} for {port.edited_lines}")


def print_left(ports: Sequence[Port], weights: dict[str, float]) -> None:
    pairs = [(port.left, port.estimate(weights)) for port in ports if port.left is not None]
    shares = [left / before for left, before in pairs if before]
    print(f"\nRequired effort after {len(shares)} validated ports, over that before: median {median(shares):.2f}")
    print("  " + ", ".join(f"{left:.0f} of {before:.0f}" for left, before in pairs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", help="a pattern for the git folder of each clone")
    parser.add_argument("store", type=Path)
    parser.add_argument("--each", action="store_true", help="list every port")
    parser.add_argument("--fit-only", action="store_true", help="leave the other ports unseen, while tuning")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()

    def ports_of(name: str) -> list[Port]:
        return list(load_ports(arguments.clones, arguments.store, name, arguments.jobs))

    fitted = ports_of("fit")
    weights, shipped = fit(fitted), shipped_weights()
    for name, value in weights.items():
        print(f"{name}: {value:g}, shipped {shipped[name]:g}")
    guesses = {name: leaving_one_out(method, fitted) for name, method in METHODS.items()}
    print_scores("Leaving out one port at a time", guesses, fitted, arguments.each)
    print_left(fitted, shipped)
    if not arguments.fit_only:
        held_back = ports_of("held-back")
        unseen = {name: list(map(method(fitted), held_back)) for name, method in METHODS.items()}
        print_scores("Held back from the fit", unseen, held_back, arguments.each)
        print_bounds(ports_of("hard"))
    return int(weights != shipped or share_in_range(guesses["wavescope"], fitted) < FEWEST_IN_RANGE)


if __name__ == "__main__":
    sys.exit(main())
