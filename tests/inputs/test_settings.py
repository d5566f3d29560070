"""The macros of the build decide what is live, and one in doubt hides nothing."""

import pytest

import wavescope
from inputs.snippets import FAULT, HELPER, SOUND, faulty_files, gaps, kernel, tiers
from support import audit_sources, findings, write_tree

UNLESS_SAFE = kernel(f"#ifdef SAFE\n{SOUND}#else\n{FAULT}#endif")
IF_FAST = kernel(f"#ifdef FAST\n{FAULT}#else\n{SOUND}#endif")


def cmake(text):
    return {"CMakeLists.txt": f"add_library(a a.cu)\nadd_library(b b.cu)\n{text}"}


@pytest.mark.parametrize(
    "build",
    [
        cmake("target_compile_definitions(a PRIVATE SAFE)"),
        {"CMakeLists.txt": "if(FOUND)\nadd_library(a a.cu)\ntarget_compile_definitions(a PRIVATE SAFE)\nendif()"},
        {"Makefile": "a: a.cu\n\tnvcc -DSAFE $<\nb: b.cu\n\tnvcc $<\n"},
        {"setup.py": "CUDAExtension('a', ['a.cu'], define_macros=[('SAFE', None)])\nCUDAExtension('b', ['b.cu'])"},
        {"compile_commands.json": '[{"file": "a.cu", "command": "nvcc -DSAFE a.cu"}]'.encode("utf-16")},
    ],
)
def test_a_macro_holds_for_its_own_files_and_their_headers(build):
    files = {"a.cu": '#include "a.cuh"\n', "a.cuh": UNLESS_SAFE, "b.cu": UNLESS_SAFE}
    assert faulty_files(audit_sources(files | build)) == ["b.cu"]


@pytest.mark.parametrize("source", [UNLESS_SAFE, IF_FAST], ids=["unless", "if"])
@pytest.mark.parametrize(
    "build",
    [
        {},
        cmake("if(PROBED)\nadd_definitions(-DSAFE -DFAST)\nendif()"),
        cmake("add_definitions(-DSAFE -DFAST)\nif(PROBED)\nremove_definitions(-DSAFE -DFAST)\nendif()"),
        cmake("add_library(again a.cu)\ntarget_compile_definitions(again PRIVATE SAFE FAST)"),
        cmake("add_compile_definitions($<$<CONFIG:Debug>:SAFE> $<$<CONFIG:Debug>:FAST>)"),
        {"Makefile": "all: a.o\ndebug: F = -DSAFE -DFAST\ndebug: all\na.o: a.cu\n\tnvcc $(F) -c $<\n"},
    ],
)
def test_a_macro_in_doubt_hides_neither_branch(source, build):
    assert faulty_files(audit_sources({"a.cu": source, "b.cu": ""} | build)) == ["a.cu"]


@pytest.mark.parametrize(
    "body",
    [
        f"#ifdef SAFE\n{SOUND}return;\n#endif\n{FAULT}",
        f"#if LEVEL == 1\n{SOUND}#elif LEVEL == 2\n{FAULT}#else\n*out = 1;\n#endif",
        "#ifdef NARROW\nunsigned v = __ballot_sync(~0ull, x[threadIdx.x] > 0);\n#else\n"
        "unsigned long long v = __ballot_sync(~0ull, x[threadIdx.x] > 0);\n#endif\natomicAdd(out, __popcll(v));",
    ],
    ids=["return", "third", "declaration"],
)
def test_every_branch_in_doubt_is_followed(body):
    audit = audit_sources(kernel(body))
    assert (faulty_files(audit), audit.coverage.partial) == (["a.cu"], [])


def test_a_default_in_the_source_gives_way_to_the_build():
    source = kernel(f"#if FAST\n{FAULT}#endif", "#ifndef FAST\n#define FAST 0\n#endif")
    files = {"a.cu": source, "b.cu": source}
    assert faulty_files(audit_sources(files)) == []
    assert faulty_files(audit_sources(files | cmake("target_compile_definitions(b PRIVATE FAST=1)"))) == ["b.cu"]
    doubt = cmake("if(PROBED)\ntarget_compile_definitions(a PRIVATE FAST=1)\nendif()")
    assert faulty_files(audit_sources(files | doubt)) == ["a.cu"]


@pytest.mark.parametrize("defined", ["#define SAFE\n", ""], ids=["in the source", "by the build"])
def test_a_macro_that_a_branch_in_doubt_undefines_is_in_doubt(defined):
    build = {} if defined else cmake("add_definitions(-DSAFE)")
    assert faulty_files(audit_sources({"a.cu": defined + UNLESS_SAFE} | build)) == []
    source = f"{defined}#ifdef BOLD\n#undef SAFE\n#endif\n{UNLESS_SAFE}"
    assert faulty_files(audit_sources({"a.cu": source} | build)) == ["a.cu"]


def test_a_unit_that_another_includes_has_its_own_macros_too():
    files = {"a.cu": UNLESS_SAFE, "b.cu": '#include "a.cu"\n'} | cmake("target_compile_definitions(b PRIVATE SAFE)")
    assert faulty_files(audit_sources(files)) == ["a.cu"]


@pytest.mark.parametrize(("on_amd", "faulty"), [("OTHER", []), ("${FROM_A_PACKAGE}", ["a.cu"])])
def test_nvidia_s_macro_is_undefined_on_amd_only_if_all_of_amd_s_are_known(on_amd, faulty):
    script = f"if(USE_HIP)\nadd_compile_definitions({on_amd})\nelse()\nadd_compile_definitions(FAST)\nendif()"
    assert faulty_files(audit_sources({"a.cu": IF_FAST} | cmake(script))) == faulty


def test_the_user_s_flags_come_before_the_build_s():
    files = {"a.cu": UNLESS_SAFE, "b.cu": ""} | cmake("add_definitions(-DSAFE)")
    assert faulty_files(audit_sources(files)) == []
    assert faulty_files(audit_sources(files, undefines=["SAFE"])) == ["a.cu"]


def test_a_value_of_the_build_is_expanded_and_the_cache_follows_it(tmp_path):
    def lost_lanes(mask_type):
        source = kernel("VOTES v = __ballot_sync(~0ull, x[threadIdx.x] > 0);\natomicAdd(out, __popcll(v));")
        write_tree(tmp_path, {"a.cu": source, "Makefile": f"a: a.cu\n\tnvcc -DVOTES={mask_type} a.cu\n"})
        return bool(findings(wavescope.audit(tmp_path, "gfx942", jobs=1), "warp/ballot"))

    assert [lost_lanes(each) for each in ("uint64_t", "uint32_t", "uint64_t")] == [False, True, False]


SHUFFLE = "out[threadIdx.x] = __shfl_xor(x[threadIdx.x], 1, WARP_SIZE);"


@pytest.mark.parametrize(
    "files",
    [
        kernel(f"#ifdef FAST\n__shared__ int s;\n{FAULT}#else\n*out = 1;\n#endif"),
        kernel(SHUFFLE, "#ifdef OLD\n#define WARP_SIZE 32\n#else\n#define WARP_SIZE 64\n#endif"),
        {"a.cu": kernel(SHUFFLE), "Makefile": "a:\n\tnvcc -DWARP_SIZE=32 a.cu\nb:\n\tnvcc -DWARP_SIZE=64 a.cu\n"},
        kernel("count(x, out);", f"#ifdef FAST\n{HELPER}#else\n{HELPER.replace(FAULT, SOUND)}#endif"),
    ],
    ids=["branch", "definition", "value", "helper"],
)
def test_a_setting_that_cannot_be_followed_both_ways_is_a_gap(files):
    audit = audit_sources(files)
    assert gaps(audit) and "ready" not in tiers(audit)
    assert not gaps(audit_sources(files, undefines=["FAST", "OLD"], defines=["WARP_SIZE=64"]))
