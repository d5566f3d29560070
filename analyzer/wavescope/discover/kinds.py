"""Tells from a file's name what it is."""

import re
from typing import Literal

# python: a setup.py, which is a module too. other: a source may include it.
Kind = Literal["source", "ptx", "cmake", "make", "msbuild", "python", "module", "requirements", "other"]

GPU_SUFFIXES = frozenset({"cu", "hip"})
UNIT_SUFFIXES = GPU_SUFFIXES | {"c", "cc", "cpp", "cxx", "c++"}
TEMPLATE_SUFFIXES = frozenset({"in", "j2", "jinja", "jinja2", "tmpl", "tpl", "template", "mako"})
NOTEBOOK_SUFFIX = "ipynb"
_HEADER_SUFFIXES = frozenset({"cuh", "h", "hh", "hpp", "hxx", "h++"})
_FRAGMENT_SUFFIXES = frozenset({"inl", "inc", "cuinl", "ipp", "tpp", "tcc", "txx", "icc"})
_SOURCE_SUFFIXES = UNIT_SUFFIXES | _HEADER_SUFFIXES | _FRAGMENT_SUFFIXES
_NO_CODE = frozenset(
    {
        *("md", "mdx", "rst", "adoc", "tex", "html", "css", "pdf", "patch", "diff", "orig", "rej", "log", "lock"),
        *("json", "jsonl", "yaml", "yml", "toml", "xml", "csv", "tsv", "obj", "ply", "stl", "mtx", "parquet"),
        *("png", "jpg", "jpeg", "gif", "svg", "bmp", "ppm", "pgm", "webp", "ico", "mp3", "mp4", "wav", "ttf"),
        *("o", "a", "so", "dll", "lib", "exe", "pyc", "whl", "zip", "tar", "gz", "xz", "bz2", "zst", "cubin"),
        *("bin", "npy", "npz", "pt", "pth", "pkl", "h5", "onnx", "gguf", "safetensors"),
    }
)
_REQUIREMENTS = re.compile(r"requirements(?:[\w.-]*|/[\w./-]+)\.(?:txt|in)$")

_BY_SUFFIX: dict[str, Kind | None] = {
    **dict.fromkeys(_SOURCE_SUFFIXES, "source"),
    **dict.fromkeys(_NO_CODE | {NOTEBOOK_SUFFIX}),
    "py": "module",
    "ptx": "ptx",
    "cmake": "cmake",
    "mk": "make",
    "mak": "make",
    "vcxproj": "msbuild",
}
_BY_NAME: dict[str, Kind] = {"cmakelists.txt": "cmake", "makefile": "make", "gnumakefile": "make", "setup.py": "python"}


def suffix_of(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""


def is_template(path: str) -> bool:
    return suffix_of(path) in TEMPLATE_SUFFIXES


def rendered_name(path: str) -> str:
    """`a.cu` for the template `a.cu.in`."""
    return path.rpartition(".")[0] if is_template(path) else path


def kind_of(path: str) -> Kind | None:
    name = path.rpartition("/")[2].lower()
    if name.startswith("makefile."):
        return "make"
    if name.startswith("._"):  # the resource fork that macOS adds to archives
        return None
    if name == "pyproject.toml" or _REQUIREMENTS.search(path):
        return "requirements"
    if is_template(name) and suffix_of(rendered_name(name)) in _SOURCE_SUFFIXES:
        return "source"
    return _BY_NAME.get(name) or _BY_SUFFIX.get(suffix_of(name), "other")
