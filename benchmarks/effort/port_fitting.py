"""Fits the weights of whole ports, and the two baselines. Errors are factors, so all fits are of logarithms."""

from collections.abc import Callable, Sequence
from math import exp, log
from statistics import linear_regression, median

from benchmarks.effort.port_samples import Port, shipped_weights

Guess = Callable[[Port], float]
Method = Callable[[Sequence[Port]], Guess]

_GRID = [{"unseen.first_port": float(root), "ptx": step / 2} for root in range(1, 41) for step in range(2, 13)]
_OUTLIER = log(2)  # an error past this counts only in proportion, so that one odd port cannot rule the fit


def fit(ports: Sequence[Port]) -> dict[str, float]:
    """A back end costs what the median one did in build files. Two more weights are fitted to the totals."""
    weights = shipped_weights()
    for renaming in ("own", "pytorch"):
        usual = median(port.build_lines for port in ports if port.renaming == renaming)
        weights[f"backend.{renaming}"] = float(round(usual))
    return min((weights | each for each in _GRID), key=lambda tried: _error(ports, tried))


def _error(ports: Sequence[Port], weights: dict[str, float]) -> float:
    errors = (abs(log(max(port.estimate(weights), 1) / port.edited_lines)) for port in ports)
    return sum(each**2 if each < _OUTLIER else _OUTLIER * (2 * each - _OUTLIER) for each in errors)


def by_audit(ports: Sequence[Port]) -> Guess:
    weights = fit(ports)
    return lambda port: port.estimate(weights)


def by_constant(ports: Sequence[Port]) -> Guess:
    usual = median(port.edited_lines for port in ports)
    return lambda _: usual


def by_size(ports: Sequence[Port]) -> Guess:
    """A power of the lines of GPU code."""
    power, scale = linear_regression(
        [log(each.gpu_lines) for each in ports], [log(each.edited_lines) for each in ports]
    )
    return lambda port: exp(scale + power * log(port.gpu_lines))


def leaving_one_out(method: Method, ports: Sequence[Port]) -> list[float]:
    return [method([other for other in ports if other is not port])(port) for port in ports]
