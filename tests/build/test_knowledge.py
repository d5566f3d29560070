"""What is learned from build files about a project's AMD build."""

import json

import pytest

from support import write_tree
from wavescope.discover import discover, read_build
from wavescope.discover.build.command_lines import ungrouped
from wavescope.runtime.cache import Cache

SOURCES = dict.fromkeys(["src/both.cu", "src/nv.cu", "src/amd.hip"], "")


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVESCOPE_DEBUG", "1")

    def read(files, cache=None):
        write_tree(tmp_path, SOURCES | files)
        return read_build(discover(tmp_path), cache)

    return read


def macros(command_lines, path):
    return ungrouped(command_lines)[path].certain


def cmake(text):
    return {"CMakeLists.txt": text}


def make(text):
    return {"Makefile": text + "\napp: $(SRCS)\n\t$(GPUCC) $(FLAGS) $^\n"}


def setup(text):
    return {"setup.py": text + "\nCUDAExtension('x', sources, extra_compile_args={'nvcc': flags})"}


MAKE_SWITCH = "USE_HIP ?= 0\nifeq ($(USE_HIP),1)\nGPUCC = hipcc\nelse\nGPUCC = nvcc\nendif\n"
HIP_CMAKE = "if(USE_HIP)\nenable_language(HIP)\nendif()\n"

LEAVES_OUT_NV = {
    "python, ROCm's version as the switch": setup(
        "sources = ['src/both.cu']\nROCM_VERSION = os.environ.get('ROCM_VERSION', None)\n"
        "if not ROCM_VERSION:\n  sources += ['src/nv.cu']"
    ),
    "python, CUDA forced from the environment": setup(
        "if CUDA_HOME or os.getenv('FORCE_CUDA', '0') == '1' or os.getenv('TORCH_CUDA_ARCH_LIST', '') != '':\n"
        "  sources = ['src/both.cu', 'src/nv.cu']\nelif torch.version.hip:\n  sources = ['src/both.cu']"
    ),
    "cmake else": cmake("""
        set(S src/both.cu)
        if(USE_ROCM)
          list(APPEND S src/amd.hip)
        else()
          list(APPEND S "${CMAKE_CURRENT_SOURCE_DIR}/src/nv.cu")
        endif()
        add_library(x ${S})"""),
    "cmake backend name": cmake("""
        set(BACKEND "cuda" CACHE STRING "")
        add_library(x src/both.cu)
        if(BACKEND STREQUAL "hip")
        elseif(BACKEND STREQUAL "cuda")
          target_sources(x PRIVATE src/nv.cu)
        endif()"""),
    "cmake remove": cmake("""
        set(S src/both.cu src/nv.cu)
        if(HIP_FOUND)
          list(REMOVE_ITEM S src/nv.cu)
        endif()
        add_library(x ${S})"""),
    "cmake filter": cmake(r"""
        file(GLOB_RECURSE S CONFIGURE_DEPENDS *.cu)
        if(WITH_HIP)
          list(FILTER S EXCLUDE REGEX ".*nv\\.cu$")
        endif()
        add_library(x ${S})"""),
    "cmake function": cmake("""
        function(pick out)
          if(USE_HIP)
            set(${out} src/both.cu PARENT_SCOPE)
            return()
          endif()
          set(${out} src/both.cu src/nv.cu PARENT_SCOPE)
        endfunction()
        pick(S)
        add_library(x ${S})"""),
    "cmake subdirectory": cmake(HIP_CMAKE + "add_library(x src/both.cu)\nif(USE_CUDA)\nadd_subdirectory(src)\nendif()")
    | {"src/CMakeLists.txt": "add_library(y nv.cu)"},
    "cmake generator expression": cmake(HIP_CMAKE + "add_library(x src/both.cu $<$<BOOL:${USE_CUDA}>:src/nv.cu>)"),
    "cmake CUDA switch stays on": cmake("""
        if(USE_CUDA)
          add_library(x src/both.cu)
          if(NOT USE_HIP)
            add_library(y src/nv.cu)
          endif()
        endif()"""),
    "make conditional": make(MAKE_SWITCH + "SRCS = src/both.cu\nifneq ($(USE_HIP),1)\nSRCS += src/nv.cu\nendif"),
    "make filter": make(
        MAKE_SWITCH + "SRCS := $(wildcard src/*.cu)\nifdef USE_HIP\nSRCS := $(filter-out %nv.cu,$(SRCS))\nendif"
    ),
    "make two rules": {"Makefile": "nv: src/both.cu src/nv.cu\n\tnvcc $^\namd: src/both.cu\n\thipcc $^\n"},
    "python append": setup("sources = ['src/both.cu']\nif not torch.version.hip:\n  sources.append('src/nv.cu')"),
    "python remove": setup("sources = ['src/both.cu', 'src/nv.cu']\nif IS_ROCM:\n  sources.remove('src/nv.cu')"),
    "python function": setup("""
def pick(names):
    return [os.path.join("src", f"{name}.cu") for name in names]
is_rocm = probe()
sources = pick(["both"] if is_rocm else ["both", "nv"])"""),
}

MAY_BUILD_NV = {
    "CUDA forced for either vendor": setup(
        "sources = []\nflags = ['-DAMD'] if torch.version.hip else []\n"
        "if os.getenv('FORCE_CUDA', '0') == '1':\n  sources = ['src/both.cu', 'src/nv.cu']"
    ),
    "no AMD build": cmake("add_library(x src/both.cu)\nif(USE_CUDA)\nadd_library(y src/nv.cu)\nendif()"),
    "an option that is off": cmake(
        HIP_CMAKE
        + 'option(EXTRA "" OFF)\nadd_library(x src/both.cu)\nif(EXTRA OR USE_CUDA)\nadd_library(y src/nv.cu)\nendif()'
    ),
    "HIP turns CUDA on": cmake(
        "if(USE_HIP)\nset(USE_CUDA ON)\nendif()\nadd_library(x src/both.cu)\n"
        "if(USE_CUDA)\nadd_library(y src/nv.cu)\nendif()"
    ),
    "hipified copy": cmake(
        "if(USE_HIP)\nadd_library(x src/both.cu ${CMAKE_BINARY_DIR}/nv.hip)\nelse()\nadd_library(x src/nv.cu)\nendif()"
    ),
    "unknown command": cmake(
        "set(S src/nv.cu)\nif(USE_HIP)\nhipify(S)\nadd_library(x src/both.cu)\nelse()\nadd_library(x ${S})\nendif()"
    ),
    "unknown name": cmake("if(USE_HIP)\nadd_library(x src/${NAME}.cu)\nelse()\nadd_library(x src/nv.cu)\nendif()"),
    "uncertain removal": cmake(
        "set(S src/both.cu src/nv.cu)\nif(USE_HIP AND OLD)\nlist(REMOVE_ITEM S src/nv.cu)\nendif()\nadd_library(x ${S})"
    ),
    "broken include": cmake(
        "if(USE_HIP)\nadd_library(x src/both.cu)\ninclude(a.cmake)\nelse()\nadd_library(x src/nv.cu)\nendif()"
    )
    | {"a.cmake": "add_library(y src/nv.cu"},
    "another build": LEAVES_OUT_NV["cmake else"] | {"Makefile": "app: src/nv.cu\n\thipcc $^\n"},
    "make objects": {"Makefile": "nv: src/nv.cu\n\tnvcc $^\namd: src/both.cu obj/nv.o\n\thipcc $^\n"},
    "make pattern": {"Makefile": "nv: src/nv.cu\n\tnvcc $^\n%-amd: src/%.cu\n\thipcc $^\n"},
    "PyTorch's cuda": setup(
        "sources = ['src/both.cu']\nif torch.version.hip: pass\n"
        "if torch.cuda.is_available() and device() == 'cuda':\n  sources += ['src/nv.cu']"
    ),
    "python alias": setup(
        "sources = ['src/both.cu']\nother = sources\nif IS_ROCM:\n  other.append('src/nv.cu')\n"
        "else:\n  sources = ['src/nv.cu']"
    ),
}


@pytest.mark.parametrize("name", LEAVES_OUT_NV)
def test_a_file_that_only_nvidia_builds_is_left_out(learn, name):
    assert list(learn(LEAVES_OUT_NV[name]).not_built) == ["src/nv.cu"]


@pytest.mark.parametrize("name", MAY_BUILD_NV)
def test_a_file_that_amd_may_build_is_not(learn, name):
    assert learn(MAY_BUILD_NV[name]).not_built == {}


def test_headers_go_with_the_units_beside_them(learn):
    script = "add_library(x src/both.cu)\nif(NOT USE_ROCM)\nadd_library(y src/nv.cu src/fast/gemm.cu)\nendif()"
    headers = ["src/fast/tile.h", "include/fast/mma.h", "src/common.h", "include/api.h"]
    build = learn(cmake(script) | dict.fromkeys([*headers, "src/fast/gemm.cu"], ""))
    assert sorted(build.idle_headers) == ["include/fast/mma.h", "src/fast/tile.h"]


def test_a_macro_behind_an_option_that_is_off_is_undefined(learn):
    script = HIP_CMAKE + 'add_library(x src/both.cu)\noption(GRAPHS "" OFF)\n'
    assert learn(cmake(script + "if(GRAPHS)\nadd_definitions(-DWITH_GRAPHS)\nendif()")).undefines == ["WITH_GRAPHS"]


DEFINING = {
    "cmake": cmake("""
        option(MY_HIP_GRAPHS "" ON)
        option(MY_HIP_TRACE "" OFF)
        add_library(x src/both.cu)
        target_compile_definitions(x PRIVATE SHARED)
        target_include_directories(x PRIVATE src /usr/include)
        if(MY_HIP)
          enable_language(HIP)
          set(CMAKE_HIP_FLAGS "${CMAKE_HIP_FLAGS} -DWAVE=64")
          if(MY_HIP_GRAPHS)
            add_compile_definitions(ON_AMD)
          endif()
          if(MY_HIP_TRACE OR PROBED)
            add_compile_definitions(TRACE)
          endif()
        else()
          add_definitions(-DON_NVIDIA -DTRACE)
        endif()"""),
    "make": make(
        MAKE_SWITCH + "SRCS = src/both.cu\nFLAGS = -DSHARED -I src\nWAVE = 64\n"
        "ifeq ($(USE_HIP), 1)\nFLAGS += -DON_AMD \\\n  -DWAVE=$(WAVE)\nelse\nFLAGS += -DON_NVIDIA\nendif"
    ),
    "python": setup(
        "sources = ['src/both.cu']\nflags = ['-DSHARED', '-Isrc']\nwave = 64\n"
        "flags += ['-DON_AMD', f'-DWAVE={wave}'] if torch.version.hip is not None else ['-DON_NVIDIA']"
    ),
}


@pytest.mark.parametrize("language", DEFINING)
def test_macros_and_include_folders(learn, language):
    build = learn(DEFINING[language])
    assert macros(build.amd, "src/both.cu") == {"ON_AMD": "1", "WAVE": "64", "SHARED": "1"}
    assert macros(build.nvidia, "src/both.cu").keys() - {"TRACE"} == {"ON_NVIDIA", "SHARED"}
    assert build.undefines == ["ON_NVIDIA"]
    assert build.include_dirs == ["src"]


def test_one_project_s_macros_do_not_reach_its_neighbours(learn):
    build = learn({"other/a.cu": "", "other/Makefile": "a: a.cu\n\thipcc -DWAVE=64 a.cu\n"})
    assert {path: each.certain for path, each in ungrouped(build.amd).items()} == {"other/a.cu": {"WAVE": "64"}}


EXTENSIONS = {
    "each has its own": "CUDAExtension('y', ['src/nv.cu'], define_macros=[('B', None)])\n"
    "CUDAExtension('x', ['src/both.cu'], define_macros=[('A', 2)])",
    "by compiler": "CUDAExtension('x', ['src/both.cu'], extra_compile_args={'cxx': ['-DB'], 'nvcc': ['-DA=2']})",
    "added by key": "f = dict(cxx=[], nvcc=['-DB'])\nf['nvcc'] = []\nf['cxx'].append('-DC')\nf['nvcc'] += ['-DA=2']\n"
    "CUDAExtension(name='x', sources=['src/both.cu'], extra_compile_args=f)",
    "undefined": "CUDAExtension('x', ['src/both.cu'], define_macros=[('A', '2'), ('B', '1')], undef_macros=['B'])",
    "perhaps": "f = ['-DB'] if probe() else []\nCUDAExtension('x', ['src/both.cu'], extra_compile_args=f + ['-DA=2'])",
    "popped": "f = ['-DB']\nf.pop()\nCUDAExtension('x', ['src/both.cu'], extra_compile_args=f + ['-DA=2'])",
}


@pytest.mark.parametrize("name", EXTENSIONS)
def test_the_macros_of_an_extension(learn, name):
    found = macros(learn({"setup.py": EXTENSIONS[name]}).nvidia, "src/both.cu")
    assert {name: value for name, value in found.items() if value is not None} == {"A": "2"}


def database(*commands):
    entries = [{"directory": "/ci/build", "file": command.split()[-1], "command": command} for command in commands]
    return {"build/compile_commands.json": json.dumps(entries), ".gitignore": "build"}


def test_an_amd_compilation_database(learn):
    build = learn(database("hipcc -DA -DB=2 -I../src -c ../src/amd.hip", "clang++ -x hip -D A -c /ci/build/both.hip"))
    assert (list(build.not_built), build.include_dirs) == (["src/nv.cu"], ["src"])
    assert macros(build.amd, "src/amd.hip") == {"A": "1", "B": "2"}
    assert macros(build.amd, "src/both.cu") == {"A": "1"}


def test_an_nvidia_compilation_database_leaves_nothing_out(learn):
    build = learn(database("nvcc -DA -I/ci/src -c /ci/src/nv.cu"))
    assert (macros(build.nvidia, "src/nv.cu"), build.not_built, build.include_dirs) == ({"A": "1"}, {}, ["src"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("setup.py", "print 'cuda'", "not valid Python"),
        ("CMakeLists.txt", "if(A)", "never closed"),
        ("CMakeLists.txt", "if(A)\n" * 5000 + "endif()\n" * 5000, "nested too deeply"),
        ("CMakeLists.txt", "set(A a)\n" + "set(A ${A} ${A})\n" * 64, "limit"),
        ("Makefile", "A := a\n" + "A := $(A) $(A)\n" * 64, "limit"),
        ("setup.py", "a = ['a']\n" + "a = a + a\n" * 64, "limit"),
        ("compile_commands.json", "{", "not a compilation database"),
    ],
    ids=lambda value: value[:20],
)
def test_a_script_that_is_not_understood_is_named(learn, name, text, cause):
    [note] = learn({name: text}).unread
    assert note.path == name and cause in note.reason


def test_nothing_is_run(learn, tmp_path):
    mark = tmp_path / "ran"
    learn(setup(f"open({str(mark)!r}, 'w')") | make(f"A := $(shell touch {mark})"))
    assert not mark.exists()


def test_the_cache_follows_edits(learn):
    cache = Cache.open(True)
    assert learn(LEAVES_OUT_NV["cmake else"], cache) == learn({}, cache) == learn({})
    assert learn(MAY_BUILD_NV["no AMD build"], cache).not_built == {}
