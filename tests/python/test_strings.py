"""CUDA in strings gets the whole analysis of C++, with places on the lines where it is written."""

import msgspec
import pytest

from python.marks import audited, check, flagged, tiers
from support import findings

BALLOT = (
    "__global__ void vote(int* x) { unsigned m = __ballot_sync(__activemask(), x[threadIdx.x] > 0); "
    "x[threadIdx.x] = __popc(m); }"
)
ASM = 'asm(\\"trap;\\");'


def test_each_library():
    kernel = '"__global__ void NAME(float* x) { ' + ASM + ' }"'
    calls = {
        "raw": "cupy.RawKernel(KERNEL, 'raw')",
        "module": "cupy.RawModule(code=KERNEL)",
        "inline": "load_inline('m', 'void f();', [KERNEL])",
        "source": "SourceModule(KERNEL)",
        "own": "compile_it(KERNEL)",
        "each": f"cupy.ElementwiseKernel('T x, raw float32 w', 'T y', \"y = x; {ASM}\", 'each')",
    }
    head = (
        "import cupy\nfrom torch.utils.cpp_extension import load_inline\n"
        "from pycuda.compiler import SourceModule  # flagged: python-package\n"
    )
    lines = (
        f"{call.replace('KERNEL', kernel.replace('NAME', name))}  # flagged: inline-assembly\n"
        for name, call in calls.items()
    )
    audit = check({"a.py": head + "".join(lines)})
    assert {kernel.id for kernel in audit.kernels} == {f"a.py::{name}" for name in calls}
    assert "a.py#" not in msgspec.json.encode(audit).decode()
    assert not audit.coverage.partial + audit.coverage.skipped


@pytest.mark.parametrize(
    ("text", "filling"),
    [
        ("'''{0}'''", "HEAD + BODY.replace('TYPE', 'float')"),
        ("'''{1}'''", "HEAD + BODY.format(TYPE='float')"),
        ("'''{2}'''", "HEAD + BODY % {'TYPE': 'float'}"),
        ("'''{3}'''", "string.Template(HEAD + textwrap.dedent(BODY)).substitute(TYPE='float')"),
        ("'''{4}'''", "'\\n'.join([HEAD, jinja2.Template(BODY).render(TYPE='float')])"),
        ("f'''{1}'''", "f'{HEAD}{BODY}'"),
    ],
)
def test_pieces_keep_their_lines(text, filling):
    body = "\n  __global__ void k(TYPE* x) {\n    *x = stop() + __shfl_xor(*x, 1);\n  }\n"
    forms = [body, body.replace("{", "{{").replace("}", "}}").replace("TYPE", "{TYPE}")]
    forms += [body.replace("TYPE", each) for each in ("%(TYPE)s", "${TYPE}", "{{ TYPE }}")]
    audit = check(
        {
            "common.py": 'HEAD = r"""\n__device__ int stop() {\n  asm("trap;");  // flagged: inline-assembly\n'
            '  return 1;\n}\n"""\n',
            "a.py": f"import cupy, jinja2, string, textwrap\nfrom common import HEAD\nTYPE = 'float'\n"
            f"BODY = {text.format(*forms)}\nk = cupy.RawKernel({filling}, 'k')\n",
        }
    )
    [kernel], [finding] = audit.kernels, findings(audit)
    assert (kernel.path, kernel.line, kernel.end_line, kernel.targets["gfx942"].gaps) == ("a.py", 5, 7, [])
    assert (finding.locations[0].column, finding.locations[0].excerpt) == (3, '  asm("trap;");')
    assert [(step.path, step.line) for step in finding.call_path] == [("a.py", 5), ("common.py", 2)]
    assert not finding.fixable
    assert not audit.coverage.partial


def test_a_wave_fault_is_found_and_not_offered_as_a_fix():
    audit = audited({"a.py": f"import cupy\nk = cupy.RawKernel('{BALLOT}', 'vote')\n"})
    assert ("a.py", 2, "ballot-truncated") in flagged(audit)
    assert not any(each.fixable for each in audit.findings)


def test_the_launch_in_python_is_analysed_with_the_kernel():
    audit = audited(
        {
            "a.py": """
                import cupy
                rows = cupy.RawKernel('''
                extern "C" __global__ void rows(float* out, int n) {
                  int row = blockIdx.x * (blockDim.x / warpSize) + threadIdx.x / warpSize;
                  if (threadIdx.x % warpSize == 0 && row < n) out[row] = 1;
                }''', "rows")
                def run(out, n):
                    each = 256 // 32
                    rows(((n + each - 1) // each,), (256,), (out, cupy.int32(n)))
            """
        }
    )
    assert flagged(audit) == {("a.py", 10, "launch-mismatch")}
    assert [each.line for each in audit.kernels[0].launches] == [10]


@pytest.mark.parametrize(("reading", "tier"), [("out", "unknown"), ("out.reshape(-1, 32)", "mechanical")])
def test_a_result_for_each_wave_is_a_fault_if_python_counts_with_32(reading, tier):
    source = f"""
        import cupy
        scan = cupy.RawKernel('''__global__ void scan(const int* x, int* out) {{
          int i = blockIdx.x * blockDim.x + threadIdx.x, sum = x[i];
          for (int d = 1; d < warpSize; d *= 2) {{
            int below = __shfl_up(sum, d);
            if (threadIdx.x % warpSize >= d) sum += below;
          }}
          out[i] = sum;
        }}''', "scan")
        def run(x, out):
            scan((x.size // 256,), (256,), (x, out))
            return {reading}
    """
    assert tiers(audited({"a.py": source})) == {"scan": tier}


def test_what_cannot_be_put_together_is_a_gap():
    audit = check(
        {
            "a.py": """
                import cupy
                def part(step):
                    return cupy.RawKernel("__global__ void part(int* x) { " + step + "; }", "part")
                def whole(source):
                    return cupy.RawKernel(source, "whole")
            """
        }
    )
    assert tiers(audit) == {"part": "unknown", "whole": "unknown"}
    assert "`step` is not known" in audit.kernels[0].targets["gfx942"].gaps[0].reason


def test_host_code_in_a_string_is_audited_too():
    source = '"void f() { cublasXtCreate(0); }"'
    audit = audited({"a.py": f"import torch\ntorch.utils.cpp_extension.load_inline('m', '', {source})\n"})
    assert {(each.category, each.locations[0].line) for each in findings(audit)} == {("library", 2)}


def test_a_shared_string_has_its_fault_once():
    head = f'import cupy\nHEAD = "__device__ void stop() {{ {ASM} }}"  # flagged: inline-assembly\n'
    uses = "".join(f"cupy.RawKernel(HEAD + '__global__ void {name}() {{ stop(); }}', '{name}')\n" for name in "ab")
    audit = check({"a.py": head + uses})
    assert [each.kernels for each in audit.findings] == [["a.py::a", "a.py::b"]]
    assert "ready" not in tiers(audit).values()


def test_guards_and_suppressions_in_the_host_count():
    source = f'"__global__ void NAME() {{ {ASM} }}"'
    audit = check(
        {
            "a.py": f"""
                import cupy
                if not cupy.cuda.runtime.is_hip:
                    cupy.RawKernel({source.replace("NAME", "guarded")}, "guarded")
                # wavescope: ignore[ptx] replaced soon
                cupy.RawKernel({source.replace("NAME", "known")}, "known")
            """
        }
    )
    assert [each.status for each in audit.findings] == ["guarded", "suppressed"]
    assert not audit.warnings


def test_nvrtc_strings_in_cpp():
    audit = check(
        {
            "jit.cpp": r"""
                #include <string>
                constexpr int kSize = 64;
                static const char* kHead = R"cuda(
                __device__ void stop() {
                  asm("trap;");  // flagged: inline-assembly
                })cuda";
                std::string source() {
                  return std::string(kHead) + "__global__ void joined(int* x) {\n"
                    "  __shared__ int s[" + std::to_string(kSize) + "];\n"
                    "  asm(\"membar.gl;\"); stop();\n"  // flagged: inline-assembly
                    "}\n";
                }
                const char* message = "expected a __global__ function";
            """.replace("return std::string(kHead)", "auto text = std::string(kHead)")
        }
    )
    assert [(kernel.id, kernel.line, kernel.targets["gfx942"].gaps) for kernel in audit.kernels] == [
        ("jit.cpp::joined", 9, [])
    ]
