"""Turns a file's bytes into text, however it was saved."""

import codecs
from pathlib import Path

from charset_normalizer import from_bytes

from wavescope.errors import WavescopeError

# Any other code page differs from these only inside comments and strings.
_NARROW = ["ascii", "utf_8", "gb18030", "cp932", "cp1252", "latin_1"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]  # code in these always holds zero bytes
_SAMPLE = 4096  # characters
_BINARY = "binary data, not text"


def encoding_of(data: bytes) -> str:
    """The name of a codec that reads `data`."""
    candidates = _NARROW + _WIDE if b"\0" in data else _NARROW
    match = from_bytes(data, cp_isolation=candidates, threshold=1.0, preemptive_behaviour=False).best()
    if match is None:
        raise WavescopeError(_BINARY)
    return match.encoding


def decode(data: bytes) -> str:
    """Source text, in which invisible characters that editors leave behind count as spaces."""
    return _text(data).replace("\0", " ").replace("\ufeff", " ").replace("\xa0", " ")


def read_text(path: Path) -> str:
    """A file that users keep for wavescope, such as a configuration or a saved audit."""
    try:
        return _text(path.read_bytes()).lstrip("\ufeff")
    except OSError as error:
        raise WavescopeError(f"{path}: {error.strerror}") from error
    except WavescopeError as error:
        raise WavescopeError(f"{path}: {error}") from error


def _text(data: bytes) -> str:
    data = data.removeprefix(codecs.BOM_UTF8)
    text = data.decode(encoding_of(data), "replace")
    if text.count("\0", 0, _SAMPLE) > 2:
        raise WavescopeError(_BINARY)
    return text.replace("\r\n", "\n").replace("\r", "\n")
