"""Fuzzes one of our parsers with atheris, on one core and for a bounded time.

    pip install atheris
    python -m tools.fuzz TARGET [--seconds 60] [--keep FOLDER]

An input that fails or is slow is written to the folder. Keep it as a test in tests/reliability/.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["wavescope"]):
    from tools.fuzz.targets import TARGETS
    from wavescope.detectors import all_detectors

    all_detectors()
    import wavescope.pipeline  # noqa: F401


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir(), "wavescope-fuzz"))
    options = parser.parse_args()
    target, folder = TARGETS[options.target], options.keep / options.target
    corpus, dictionary = folder / "corpus", folder / "words.dict"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.words.split())
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    os.environ["WAVESCOPE_DEBUG"] = "1"
    flags = [f"-max_total_time={options.seconds}", f"-dict={dictionary}", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *flags, "-max_len=2048", "-len_control=0", "-timeout=300"], target.run)
    atheris.Fuzz()


main()
