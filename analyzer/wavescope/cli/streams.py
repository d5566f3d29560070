"""Results go to stdout or a file; everything else goes to stderr."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from wavescope.errors import WavescopeError
from wavescope.report.terminal import Terminal

_NARROWEST, _WIDEST = 60, 120


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def terminal_for(output: Path | None = None) -> Terminal:
    """How to lay out text for `output`, or for stdout. Files and pipes always get the same bytes."""
    return Terminal() if output else _terminal_of(sys.stdout)


def _terminal_of(stream: TextIO | None) -> Terminal:
    if stream is None or not is_terminal(stream):
        return Terminal()
    columns = os.get_terminal_size(stream.fileno()).columns or Terminal().width
    return Terminal(color=not os.environ.get("NO_COLOR"), width=max(_NARROWEST, min(columns, _WIDEST)))


def tell(message: str, kind: str = "") -> None:
    """One line on stderr, such as an `error` or a `warning`."""
    terminal = _terminal_of(sys.stderr)
    label = terminal.paint(f"{kind}: ", "warning" if kind == "warning" else "error") if kind else ""
    with suppress(OSError):  # there is nowhere left to complain
        if sys.stderr is not None:
            print(f"wavescope: {label}{terminal.paint(message)}", file=sys.stderr, flush=True)


def write_remarks(render: Callable[[Terminal], str]) -> None:
    """Several lines on stderr, laid out for it."""
    with suppress(OSError):
        if sys.stderr is not None:
            print(render(_terminal_of(sys.stderr)), end="", file=sys.stderr, flush=True)


def write_result(text: str | Iterable[str], output: Path | None = None, *, for_people: bool = True) -> None:
    """Write to `output` or stdout. Text for people follows the locale there; all else is UTF-8."""
    parts = [text] if isinstance(text, str) else text
    if output:
        from wavescope.runtime.output import write_whole

        write_whole(output, parts)
    else:
        encoding = sys.stdout.encoding if for_people and sys.stdout else "utf-8"
        write_bytes(part.encode(encoding, "backslashreplace") for part in parts)


def write_bytes(parts: Iterable[bytes]) -> None:
    if sys.stdout is None:
        raise WavescopeError("cannot write to stdout: it is closed")
    try:
        for part in parts:
            rest = memoryview(part)
            while rest:  # an unbuffered stdout may take only some
                rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        drop_stdout()  # the reader has seen enough, as with `| head`; the other outputs and the gate still count
    except OSError as error:
        drop_stdout()
        raise WavescopeError(f"cannot write to stdout: {error.strerror}") from error


def drop_stdout() -> None:
    """Discard what stdout cannot take, or Python would complain of it on exit."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
