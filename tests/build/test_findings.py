import pytest

from support import audit_sources, findings, flagged_lines

KERNEL = {"a.cu": "__global__ void k() {}\n"}

UNPORTED = {
    "CMakeLists.txt": """project(x LANGUAGES CXX CUDA)
set(CMAKE_CUDA_ARCHITECTURES 80 90a-real)
add_library(x a.cu)  # --use_fast_math
target_compile_options(x PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O3
  --extended-lambda>)
target_link_libraries(x PRIVATE m CUDA::cublas_static)
message("--use_fast_math")
""",
    "Makefile": """CC = nvcc
ARCH = -arch=sm_80 -gencode arch=compute_90a,code=sm_90a
UNUSED = --use_fast_math
FLAGS = -O3 \\
  --extended-lambda
LIBS = -lm -lcublas
a: a.cu
\t$(CC) $(ARCH) $(FLAGS) a.cu $(LIBS)
test:
\t./a --threads 4
""",
}


@pytest.mark.parametrize("name", UNPORTED)
def test_each_kind_is_one_finding_at_its_line(name):
    audit = audit_sources(KERNEL | {name: UNPORTED[name]})
    lines = {each.rule: [place.line for place in each.locations] for each in findings(audit, "build/")}
    assert lines == {
        "build/cuda-toolchain": [1],
        "build/cuda-architectures": [2],
        "build/nvcc-flag": [5],
        "build/nvidia-library": [6],
    }
    assert findings(audit, "build/cuda-architectures")[0].message.endswith("sm_80, sm_90a")
    assert "hipBLAS" in findings(audit, "build/nvidia-library")[0].fix


def test_many_scripts_make_one_finding():
    files = {f"p{number}/{name}": text for number in range(5) for name, text in (KERNEL | UNPORTED).items()}
    [finding] = findings(audit_sources(files), "build/nvcc-flag")
    assert len(finding.locations) == 10


SETUP = """flags = ["-O3", {shared}]
if not torch.version.hip:
    flags += ["--use_fast_math"]
CUDAExtension("x", ["a.cu"], extra_compile_args={{"nvcc": flags}})
"""


def test_the_nvidia_branch_of_a_ported_project_is_guarded():
    audit = audit_sources(KERNEL | {"setup.py": SETUP.format(shared='"-lineinfo"')})
    assert findings(audit, "build/") == []
    assert flagged_lines(audit, "build/", "guarded") == [3]


def test_a_flag_that_still_reaches_the_amd_build_is_open():
    audit = audit_sources(KERNEL | {"setup.py": SETUP.format(shared='"--expt-relaxed-constexpr"')})
    assert flagged_lines(audit, "build/") == [1]


def test_a_separate_nvidia_makefile_is_guarded():
    audit = audit_sources(KERNEL | {"Makefile": UNPORTED["Makefile"], "Makefile.hip": "a: a.cu\n\thipcc a.cu\n"})
    assert findings(audit, "build/") == []
    assert len(findings(audit, "build/", "guarded")) == 4


def test_a_cpu_vendor_check_is_no_port():
    script = 'if(CPU STREQUAL "AMD")\nendif()\nif(USE_CUDA)\nenable_language(CUDA)\nadd_library(x a.cu)\nendif()'
    [finding] = findings(audit_sources(KERNEL | {"CMakeLists.txt": script}), "build/")
    assert finding.confidence == "high"


def test_a_file_that_the_amd_build_leaves_out_is_guarded_unless_it_is_included():
    kernel = '__global__ void NAME(int* x) { asm("mov.u32 %0, %%laneid;" : "=r"(*x)); }\n'
    files = {f"{name}.cu": kernel.replace("NAME", name) for name in ("nv", "included")}
    script = "add_library(x a.cu)\nif(NOT USE_HIP)\nadd_library(y nv.cu included.cu)\nendif()"
    audit = audit_sources(files | {"CMakeLists.txt": script, "a.cu": '#include "included.cu"'})
    statuses = {(place.path, each.status) for each in audit.findings for place in each.locations}
    assert statuses == {("nv.cu", "guarded"), ("included.cu", "open")}


def test_a_broken_script_is_named_under_coverage():
    assert [note.path for note in audit_sources(KERNEL | {"setup.py": "def"}).coverage.partial] == ["setup.py"]


def test_a_source_that_every_object_depends_on_is_no_unit():
    files = {
        "Makefile": "%.o: %.cu part.cu\n\tnvcc -c $<\n",
        "a.cu": '#if 0\n#include "part.cu"\n#endif\n__global__ void k() {}\n',
        "part.cu": "__global__ void part() { __nanosleep(1); }\n",
    }
    assert findings(audit_sources(files), "arch/") == []
