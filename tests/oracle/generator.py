"""Seeded libraries of one kernel and its launcher, labelled by the executor."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from .executor import built
from .labels import AMD, NoLabel, deviates, reference
from .shapes import SHAPES
from .spellings import Speller

INCLUDES = "#include <cstdint>\n#include <cuda_runtime.h>\n#include <vector>\n\n"
BATCH = 100  # libraries in one compilation
MIXED = 0.6  # the share in which one part takes the other width; that is not always a fault
# Runs the library that its argument numbers. The margins catch stores that stray.
DRIVER = """
int main(int, char** argv) {
  const int sizes[][2] = {{19, 150}, {24, 40}}, margin = 256;
  unsigned state = 1;
  for (auto [rows, cols] : sizes) {
    std::vector<int> in(rows * cols), out(rows * cols + 2 * margin);
    for (int& value : in) value = (state = state * 1664525 + 1013904223) >> 16;
    libraries[atoi(argv[1])](in.data(), out.data() + margin, rows, cols);
    for (int value : out) printf("%d ", value);
  }
}
"""


class Library(NamedTuple):
    name: str
    code: str  # without its includes

    @property
    def source(self) -> str:
        return INCLUDES + self.code


def generate(seed: int, number: int) -> Library:
    """A library depends on its seed and number alone, so a longer run starts with a shorter one."""
    random = Random(f"{seed}/{number}")
    shape = random.choice(list(SHAPES))
    odd = random.choice(SHAPES[shape]) if random.random() < MIXED else ""
    return Library(f"{seed}_{number}_{shape.__name__}", shape(Speller(random, odd)))


def joined(libraries: Sequence[Library]) -> str:
    """One translation unit, in which no library sees another's names."""
    parts = [INCLUDES]
    for number, library in enumerate(libraries):
        parts.append(f"namespace library_{number} {{\n{library.code}}}\n")
        parts += [f"#undef {macro}\n" for macro in re.findall(r"#define (\w+)", library.code)]
    launchers = ", ".join(f"library_{number}::run" for number in range(len(libraries)))
    return "".join([*parts, f"void (*libraries[])(const int*, int*, int, int) = {{{launchers}}};\n", DRIVER])


def _labels(libraries: Sequence[Library]) -> Iterator[tuple[Library, bool]]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "batch.cu")
        source.write_text(joined(libraries))
        with built(source, 32) as narrow, built(source, 64, flags=AMD) as wide:
            for number, library in enumerate(libraries):  # a process each, as a faulty one may crash
                try:
                    yield library, deviates(wide, reference(narrow, str(number)), str(number))
                except NoLabel as error:
                    raise NoLabel(f"{library.name} {error}\n{library.code}") from None


def labelled(seed: int, count: int) -> Iterator[tuple[Library, bool]]:
    """Libraries, and whether each gives other results at 64 lanes than at 32."""
    for start in range(0, count, BATCH):
        yield from _labels([generate(seed, number) for number in range(start, min(start + BATCH, count))])
