import pytest

from support import audit_sources, findings, flagged_lines, marked_lines
from wavescope.pipeline import run_audit
from wavescope.settings import Settings


def check(source, rule="library/", headers=None, **options):
    """The lines marked `// expect`, and no others, are flagged at the default confidence."""
    audit = audit_sources({"a.cu": source, **(headers or {})}, **options)
    shown = [finding for finding in findings(audit, rule) if finding.confidence != "low"]
    places = [place for finding in shown for place in finding.locations if place.path == "a.cu"]
    assert sorted({place.line for place in places}) == marked_lines(source)
    return shown


def test_plain_renames_are_no_finding():
    check("""
        #include <cuda_runtime.h>
        #include <cuda_bf16.h>
        #include <cublas_v2.h>
        #include <cub/cub.cuh>
        #include <nvtx3/nvToolsExt.h>
        void f(cublasHandle_t blas, __nv_bfloat16* p, cudaStream_t s, curandState* state) {
          cudaMemcpyAsync(p, p, 4, cudaMemcpyDeviceToDevice);
          cudaStreamWaitEvent(s, 0);
          cublasSscal_v2(blas, 1, 0, 0, 1);
          nvtxRangeEnd(nvtxRangeStartA("x"));
          thrust::sort(thrust::device, p, p + 1);
          auto stream = at::cuda::getCurrentCUDAStream();
          c10::cuda::CUDAGuard guard(0);
        }""")


@pytest.mark.parametrize(
    ("statement", "subject"),
    [
        ("cudnnCreate(&h);", "cuDNN"),
        ("cudnn_frontend::graph::Graph g;", "cuDNN"),
        ("cutensorCreate(&h);", "cuTENSOR"),
        ("cutlass::gemm::GemmCoord size(1, 1, 1);", "CUTLASS/CuTe"),
        ("auto t = cute::make_shape(1, 2);", "CUTLASS/CuTe"),
        ("nvshmem_barrier_all();", "NVSHMEM"),
        ("nvinfer1::createInferRuntime(h);", "TensorRT"),
        ("nppsAdd_32f(a, b, c, 1);", "NPP"),
        ("nvjpegCreateSimple(&h);", "nvJPEG"),
        ("cuvidCreateDecoder(&h, &info);", "NVDEC"),
        ("NvEncodeAPICreateInstance(&h);", "NVENC"),
        ("optixInit();", "OptiX"),
        ("cuptiActivityFlushAll(0);", "CUPTI"),
        ("nvmlInit();", "NVML"),
        ("cublasXtCreate(&h);", "cuBLASXt"),
        ("dynload::cudnnCreate(&h);", "cuDNN"),
    ],
)
def test_library_without_a_drop_in_is_found_in_plain_cpp(statement, subject):
    (finding,) = findings(audit_sources({"a.cpp": f"void f() {{ {statement} }}"}), "library/")
    assert (finding.rule, finding.subject) == ("library/no-drop-in", subject)


def test_many_uses_are_one_finding_that_covers_them_all():
    calls = "".join(f"  cudnnCall{number}(h, CUDNN_TENSOR_NCHW); // expect\n" for number in range(500))
    (finding,) = check(f"#include <cudnn.h> // expect\ncudnnHandle_t h; // expect\nvoid f() {{\n{calls}}}")
    assert finding.locations[0].line == 2


def test_missing_names_are_grouped_by_feature():
    shown = check("""
        void f(CUtensorMap* map, cudaLaunchAttribute* a) { // expect
          cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_SWIZZLE_NONE); // expect
          a->id = cudaLaunchAttributeProgrammaticStreamSerialization; // expect
        }""")
    assert {(finding.subject, finding.work["gfx942"]) for finding in shown} == {
        ("tensor maps (TMA descriptors)", "rewrite"),
        ("programmatic dependent launch", "mechanical"),
    }


def test_own_names_and_variables_are_not_the_librarys():
    check("""
        #define CUDNN_CHECK(x) (x)
        #define NPP_MAX 4
        static int nppCount(int n) { return n; }
        namespace cuda { struct barrier {}; inline int launch() { return 0; } }
        struct Context { int cudnnHandle; };
        void f(Context c, int cublasContext) {
          int cudnnWorkspace = CUDNN_CHECK(nppCount(NPP_MAX)) + c.cudnnHandle + cublasContext;
          cuda::barrier b;
          cuda::launch();
          puts("cudnnCreate(h)");  /* nvmlInit() */
          Logger nvjpegLog(1);
        }""")


def test_a_shim_counts_only_where_the_amd_build_has_it():
    shim = """
        #ifdef USE_ROCM
        #define nvtxNameCudaStreamA(stream, name)
        inline int cublasSgemmEx(int) { return 0; }
        #else
        #define cudaCtxResetPersistingL2Cache() reset()
        #endif"""
    check(
        """
        #include "shim.h"
        void f() {
          nvtxNameCudaStreamA(0, "s");
          cublasSgemmEx(0);
          cudaCtxResetPersistingL2Cache(); // expect
        }""",
        headers={"shim.h": shim},
    )


def test_a_shim_for_hip_counts_without_an_include_but_another_programs_copy_does_not():
    headers = {
        "compat.h": "#include <hip/hip_runtime.h>\n#define cudaSharedmemCarveoutMaxShared 100",
        "other/stubs.cu": "#define cudaSharedmemCarveoutMaxL1 0",
    }
    check("int a = cudaSharedmemCarveoutMaxShared;\nint b = cudaSharedmemCarveoutMaxL1; // expect", headers=headers)


def test_a_renaming_macro_keeps_hips_signature():
    check("""
        #define cudaEventCreate hipEventCreate
        void f(cudaEvent_t* e) { cudaEventCreate(e, 2); } // expect
        """)


def test_a_header_of_the_tree_is_not_the_librarys():
    check('#include "mma.h"\n#include "cudnn.h"', headers={"mma.h": "", "cudnn.h": ""})


def test_sees_through_aliases_and_using():
    common = "#include <mma.h>\nnamespace nv = nvcuda;\nusing Acc = nv::wmma::fragment<int>;"
    (finding,) = check(
        """
        #include "common.cuh"
        namespace tc = nv::wmma; // expect
        using tc::fill_fragment; // expect
        typedef Acc Sum; // expect
        __global__ void direct() { tc::mma_sync(a, b); } // expect
        __global__ void declared() { fill_fragment(a, 0); } // expect
        __global__ void typed() { Sum sum; } // expect
        __global__ void opened() {
          using namespace ::nvcuda::wmma; // expect
          load_matrix_sync(a, b); // expect
        }
        __global__ void closed() { load_matrix_sync(a, b); cpu::mma_sync(a); tile.fill_fragment(); }
        __global__ void hidden() { using Acc = float; Acc sum = 0; }
        """,
        headers={"common.cuh": common},
    )
    assert [kernel.split("::")[1] for kernel in finding.kernels] == ["declared", "direct", "opened", "typed"]


@pytest.mark.parametrize(
    "choice",
    [
        "#ifdef USE_ROCM\nnamespace wmma = rocwmma;\n#else\nnamespace wmma = nvcuda::wmma;\n#endif",
        "#ifndef USE_ROCM\nusing namespace nvcuda;\n#else\nnamespace wmma = rocwmma;\n#endif",
        "#ifdef USE_ROCM\nnamespace nvcuda { namespace wmma = rocwmma; }\n#endif\nnamespace wmma = nvcuda::wmma;",
    ],
)
def test_an_alias_for_rocwmma_ports_the_code(choice):
    check(choice + "\n__global__ void k() { wmma::mma_sync(a, b); }")


def test_cute_kernels_are_rewritten_and_number_types_are_not():
    shown = check("""
        #include <cute/tensor.hpp> // expect
        using namespace cute; // expect
        using Element = cutlass::half_t; // expect
        __global__ void tiled(float* p) { auto t = make_tensor(make_gmem_ptr(p), 4); } // expect
        __global__ void converting(float* p) { p[0] = cutlass::bfloat16_t(p[1]); } // expect
        __global__ void plain(Element* p) { p[0] = p[1]; }
        template <typename Layout> __global__ void generic(Layout layout) {}
        """)
    assert {finding.work["gfx942"]: finding.kernels for finding in shown} == {
        "rewrite": ["a.cu::tiled"],
        "rework": ["a.cu::converting"],
    }


def test_method_calls_on_a_librarys_objects_are_uses():
    check("""
        void serve(Logger& log, std::unique_ptr<nvinfer1::IExecutionContext> context) { // expect
          auto* runtime = nvinfer1::createInferRuntime(log); // expect
          auto engine = runtime->deserializeCudaEngine(plan, size); // expect
          engine->getNbIOTensors(); // expect
          context->enqueueV3(stream); // expect
          log.flush();
          pool.engine->stop();
        }
        void other(Engine* engine) { engine->stop(); }""")


def test_an_unused_include_is_mechanical():
    (finding,) = check("#include <cutlass/gemm/gemm.h> // expect")
    assert finding.work == {"gfx942": "mechanical"}


def test_libcudacxx_follows_the_release():
    source = "__global__ void k(cuda::atomic<int>* a) {\n  cuda::barrier<> b;\n}"
    assert flagged_lines(audit_sources(source, rocm="7.2"), "library/") == [1, 2]
    assert flagged_lines(audit_sources(source, rocm="10.1"), "library/") == [2]


def test_calls_are_judged_by_their_arguments():
    check("""
        #define CREATE(...) cudaEventCreate(__VA_ARGS__)
        void f(cudaEvent_t* e, float* p, int device) {
          cudaEventCreate(e);
          cudaEventCreate(pick<1, 2>(e, e));
          cudaEventCreate(e, cudaEventDisableTiming); // expect
          cudaGraphInstantiate(&exec, graph, NULL, NULL, 0);
          cudaGraphInstantiate(&exec, graph, 0); // expect
          cuMemcpy(p, p, 4); // expect
          cudaMemLocation host = {}, gpu = {};
          cudaMemPrefetchAsync(p, 4, device, 0);
          cudaMemPrefetchAsync(p, 4, gpu, 0); // expect
          cudaMemAdvise(p, 4, cudaMemAdviseSetReadMostly, device);
          cudaMemAdvise(p, 4, cudaMemAdviseSetReadMostly, host); // expect
        }""")


def test_a_kernel_needs_a_cast():
    check("""
        template <int A, int B> __global__ void tiled() {}
        __global__ void plain() {}
        template <typename Kernel> void generic(Kernel k) { cudaFuncSetAttribute(k, a, 1); } // expect
        void pointer(void (*k)(int)) { cudaFuncSetAttribute(k, a, 1); } // expect
        void erased(const void* plain) { cudaFuncSetAttribute(plain, a, 1); }
        void f() {
          cudaFuncSetAttribute(plain, a, 1); // expect
          cudaFuncGetAttributes(&found, tiled<1, 2>); // expect
          auto deduced = &tiled<1, 2>;
          cudaFuncSetAttribute(deduced, a, 1); // expect
          auto cast = (void*)plain;
          cudaFuncSetAttribute(cast, a, 1);
          cudaFuncSetAttribute((const void*)tiled<1, 2>, a, 1);
          cudaFuncSetAttribute(reinterpret_cast<void*>(plain), a, 1);
          cudaFuncSetAttribute(table.entry, a, 1);
        }""")


def test_a_build_that_runs_hipify_gets_the_cast_from_it():
    source = "__global__ void k() {}\nvoid f() { cudaFuncSetAttribute(k, a, 1); }"
    check(source, headers={"Makefile": "a.hip: a.cu\n\thipify-perl $< > $@\n"})


def test_guarded_uses_are_a_finding_of_their_own():
    audit = audit_sources("void f() {\n#ifndef USE_ROCM\n  nvmlInit();\n#endif\n  nvmlShutdown();\n}")
    assert flagged_lines(audit, "library/") == [5]
    assert flagged_lines(audit, "library/", "guarded") == [3]
    assert "nvmlInit" not in findings(audit, "library/")[0].message


def test_a_library_behind_has_include_is_guarded():
    source = """
        #if __has_include(<nvml.h>)
        #include <nvml.h>
        #define USE_NVML 1
        #endif
        #if USE_NVML
        void start() { nvmlInit(); }
        #endif"""
    check(source)
    assert flagged_lines(audit_sources(source), "library/", "guarded") == [3, 7]


def test_a_caveat_holds_only_where_the_gpu_lacks_the_feature():
    audit = audit_sources("void f() { cusparseLtInit(&h); }", targets=["gfx90a", "gfx942"])
    (finding,) = findings(audit, "library/")
    assert (finding.targets, finding.impact) == (["gfx90a"], "runtime-error")


def test_an_unlisted_call_is_unknown_and_never_mapped():
    audit = audit_sources("void f() { cudaFrobnicate(1); }")
    (finding,) = findings(audit, "library/")
    assert (finding.rule, finding.confidence) == ("library/unknown-api", "low")
    assert (audit.libraries[0].uses, audit.libraries[0].mapped_uses) == (1, 0)


def test_the_teams_verdicts_come_first(tmp_path):
    verdicts = {"nvmlInit": "renamed", "cudaFree": "absent", "cudaMalloc": "differs", "cub::Sum": "absent"}
    (tmp_path / "a.cu").write_text("void f() {\nnvmlInit();\ncudaFree(0);\ncudaMalloc(0, 0);\ncub::Sum add;\n}")
    audit = run_audit(tmp_path, Settings(api_verdicts=verdicts, cache=False, jobs=1))
    assert flagged_lines(audit, "library/missing-api") == [3, 5]
    assert flagged_lines(audit, "library/") == [3, 4, 5]


def test_inventory():
    audit = audit_sources("""
        #include <cublas_v2.h>
        __device__ float draw(curandState* s) { return curand_uniform(s); }
        __global__ void noisy(float* p) { *p = draw(0); }
        __global__ void quiet() {}
        void f() {
          cublasCreate(&h); cublasSgemm(h); cublasSgemmEx(h);
        #ifndef USE_ROCM
          cublasSgemmEx(h);
        #endif
        }""")
    blas, rand = audit.libraries
    assert (blas.id, blas.uses, blas.mapped_uses, blas.guarded_uses) == ("cublas", 4, 2, 1)
    assert [(gap.symbol, gap.verdict, gap.uses) for gap in blas.gaps] == [("cublasSgemmEx", "absent", 2)]
    assert (rand.replacement, rand.uses, rand.mapped_uses, rand.kernels) == ("hipRAND", 2, 2, ["a.cu::noisy"])


def test_a_nested_namespace_named_cuda_is_the_project_s():
    check("""
        namespace engine { namespace cuda { template <class T> struct maximum {}; } }
        namespace engine { void f() { reduce(cuda::maximum<float>()); } }""")


@pytest.mark.parametrize(
    ("use", "shown"),
    [("", False), ("#undef START", False), ("void f() { START(); }", True), ("int r = START();", True)],
)
def test_a_name_in_a_macro_is_shown_once_something_uses_the_macro(use, shown):
    (finding,) = findings(audit_sources(f"#define START() optixInit()\n{use}\n"), "library/")
    assert (finding.confidence != "low") == shown


def test_an_own_enumeration_with_a_librarys_prefix():
    check("enum NppStBorder { kClamp };\nvoid f(NppStBorder border);\n__global__ void k() {}")


def test_a_pasted_name_is_one_argument():
    check("#define START(n) cudaEventCreate(&start_##n)\nvoid f() { START(a); }")
