"""Calls that have a counterpart in ROCm, and go wrong there at run time."""

import pytest

from support import check_marked

TOTAL = """template <class T> __device__ T total(T v) {
__shared__ typename cub::BlockReduce<T, 64>::TempStorage s; return cub::BlockReduce<T, 64>(s).Sum(v); }
"""
TWICE = """__device__ void twice(float& v) { using R = cub::BlockReduce<float, 64>; __shared__ R::TempStorage s;
v = R(s).Sum(v);
v = R(s).Sum(v); // expect
}
"""
OWNER = """struct Job { std::shared_ptr<void> buffer; };
struct Queue { std::list<Job> jobs;
void add(void* p) { jobs.push_back({std::shared_ptr<void>(p, [](void* q) { %s(q); })}); }
void done() {
jobs.pop_front();%s
} };
void run(Queue* q, cudaStream_t s) { cudaLaunchHostFunc(s, [](void* q) { ((Queue*)q)->done(); }, q); }"""
COPY = "cudaMemcpy2DAsync(to, 64, rows.data(), 64, 64, 8, cudaMemcpyHostToDevice, s);"
SORT = "void f(void* t, size_t b, uint32_t* k, int* v, int n) {\ncub::DeviceRadixSort::SortPairs(t, b, k, k, v, v, n"


def collective(body, before=""):
    head = "using R = cub::BlockReduce<float, 64>; using S = cub::BlockScan<float, 64>; float v = x[threadIdx.x];"
    return f"{before}__global__ void k(float* x, int n) {{\n{head}\n__shared__ R::TempStorage a, b;\n{body}\n}}"


def parts(kind):
    return (
        f"__shared__ {kind} {{ R::TempStorage r; S::TempStorage s; }} u; v = R(u.r).Sum(v);\nS(u.s).InclusiveSum(v, v);"
    )


SNIPPETS = {
    "library/storage-reused": [
        collective("for (int i = 0; i < n; ++i)\nx[i] = R(a).Sum(v); // expect"),
        collective("R r(a); v = r.Sum(v);\nx[0] = r.Sum(v); // expect"),
        collective(parts("union") + " // expect"),
        collective("v = total(v);\nx[0] = total(v); // expect", TOTAL),
        collective("for (int i = 0; i < n; ++i) { twice(v); __syncthreads(); }", TWICE),
        collective(parts("struct")),
        collective("v = total(v); x[0] = total(n);", TOTAL),
        collective("v = R(a).Sum(v); x[0] = R(b).Sum(v);"),
        collective("if (n) v = R(a).Sum(v); else v = R(a).Sum(-v);"),
        collective("v = R(a).Sum(v); wait(); x[0] = R(a).Sum(v);", "__device__ void wait() { __syncthreads(); }\n"),
        collective("for (int i = 0; i < n; ++i) { x[i] = R(a).Sum(v); __syncthreads(); }"),
    ],
    "library/call-in-callback": [
        "void drop(void* p) {\ncudaFreeHost(p); // expect\n}\n"
        "void done(cudaStream_t, cudaError_t, void* p) { drop(p); }\n"
        "void run(void* p, cudaStream_t s) { cudaStreamAddCallback(s, done, p, 0); }",
        "void done(void* p) { puts(cudaGetErrorString(*(cudaError_t*)p)); free(p); }\n"
        "void run(void* p, cudaStream_t s) { cudaLaunchHostFunc(s, done, p); cudaFree(p); }",
        OWNER % ("cudaFree", " // expect"),
        OWNER % ("free", ""),
    ],
    "library/copy-outlives-source": [
        f"void f(void* to, cudaStream_t s) {{ {{ std::vector<char> rows(512);\n{COPY} // expect\n}}\n"
        "cudaStreamSynchronize(s); }",
        f"void f(void* to, cudaStream_t s) {{ std::vector<char> rows(512); {COPY} cudaStreamSynchronize(s); }}",
        f"void f(void* to, cudaStream_t s, std::vector<char>& rows) {{ {COPY} }}",
    ],
    "library/sort-bit-range": [
        SORT + ", 8, 32); // expect\n}",
        SORT + ", 8, 24);\n}",
        SORT + ", 0, 32);\n}",
        SORT + ");}",
    ],
}


@pytest.mark.parametrize(("rule", "source"), [(rule, each) for rule in SNIPPETS for each in SNIPPETS[rule]])
def test_snippet(rule, source):
    check_marked(source, rule)
