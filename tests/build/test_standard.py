import pytest

from support import audit_sources, findings

THRUST = "#include <thrust/sort.h>\n__global__ void k() {}\n"
PROJECT = "project(x LANGUAGES CXX CUDA)\nadd_library(x a.cu)\n"


def places(files, source=THRUST, **options):
    found = findings(audit_sources({"a.cu": source} | files, **options), "build/cxx-standard")
    return [(each.locations[0].path, each.locations[0].line) for each in found]


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("Makefile", "FLAGS = -O3 -std=c++14\na: a.cu\n\tnvcc $(FLAGS) a.cu\n", 1),
        ("Makefile", "a: a.cu\n\tnvcc --std c++11 a.cu\n", 2),
        ("makefile.hip", "FLAGS = -std=c++14 --offload-arch=gfx90a\na: a.cu\n\thipcc $(FLAGS) a.cu\n", 1),
        ("CMakeLists.txt", f"{PROJECT}set(CMAKE_CUDA_STANDARD 14)\n", 3),
        ("CMakeLists.txt", f"{PROJECT}set(CMAKE_CXX_STANDARD 11)\n", 3),
        ("CMakeLists.txt", f"{PROJECT}set_target_properties(x PROPERTIES CUDA_STANDARD 14)\n", 3),
        ("setup.py", 'CUDAExtension("x", ["a.cu"], extra_compile_args={"nvcc": ["-std=c++14"]})\n', 1),
    ],
)
def test_an_old_standard_is_reported(name, text, line):
    assert places({name: text}) == [(name, line)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Makefile", "a: a.cu\n\tnvcc -std=c++17 a.cu\n"),
        ("Makefile", "a: a.cu\n\tg++ -std=c++11 -c b.cpp\n\tnvcc a.cu\n"),
        ("Makefile", "a: a.cu\nifdef USE_HIP\n\thipcc -std=c++17 a.cu\nelse\n\tnvcc -std=c++14 a.cu\nendif\n"),
        ("CMakeLists.txt", f"{PROJECT}set(CMAKE_CXX_STANDARD 14)\nset(CMAKE_CUDA_STANDARD 17)\n"),
    ],
)
def test_the_standard_of_another_compiler_is_not(name, text):
    assert places({name: text}) == []


def test_it_takes_a_library_of_this_build_and_rocm_7():
    makefile = "a: a.cu\n\tnvcc -std=c++14 a.cu\n"
    assert places({"Makefile": makefile}, rocm="6.4") == []
    assert places({"Makefile": makefile}, source="__global__ void k() {}\n") == []
    assert places({"other/Makefile": makefile, "other/a.cu": "__global__ void j() {}\n"}) == []
