// The runtime API. Everything is synchronous, and all memory is host memory.
#pragma once
#include "language.h"

typedef int cudaError_t, cudaError;
typedef void* cudaStream_t;
typedef std::chrono::steady_clock::time_point* cudaEvent_t;
enum { cudaSuccess, cudaErrorInvalidConfiguration = 9, cudaStreamNonBlocking = 1, cudaFuncAttributeMaxDynamicSharedMemorySize };
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaDeviceAttr { cudaDevAttrWarpSize, cudaDevAttrMultiProcessorCount, cudaDevAttrMaxThreadsPerBlock };
struct cudaDeviceProp {
  char name[256] = "lanes";
  int warpSize = LANES_WIDTH, multiProcessorCount = 2, maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 2048;
  int major = 8, minor = 0, clockRate = 1000000, maxGridSize[3] = {INT_MAX, 65535, 65535};
  size_t sharedMemPerBlock = 48 << 10, totalGlobalMem = 1 << 30;
};
#define LANES_NOOP(N) template <class... A> int N(A&&...) { return 0; }
#define LANES_ALLOC(N) template <class T> int N(T** p, size_t n, int = 0) { return !(*p = (T*)lanes::allocate(n)); }
LANES_NOOP(cudaDeviceSynchronize) LANES_NOOP(cudaSetDevice) LANES_NOOP(cudaDeviceReset) LANES_NOOP(cudaStreamCreate)
LANES_NOOP(cudaStreamCreateWithFlags) LANES_NOOP(cudaStreamDestroy) LANES_NOOP(cudaStreamSynchronize)
LANES_NOOP(cudaStreamWaitEvent) LANES_NOOP(cudaEventSynchronize) LANES_NOOP(cudaFuncSetAttribute)
LANES_ALLOC(cudaMalloc) LANES_ALLOC(cudaMallocHost) LANES_ALLOC(cudaMallocManaged) LANES_ALLOC(cudaHostAlloc)
inline int cudaFree(void* p) { free(p); return 0; }
inline int cudaFreeHost(void* p) { return cudaFree(p); }
inline int cudaMemcpy(void* to, const void* from, size_t n, int) { memmove(to, from, n); return 0; }
inline int cudaMemcpyAsync(void* to, const void* from, size_t n, int, void* = 0) { return cudaMemcpy(to, from, n, 0); }
inline int cudaMemset(void* p, int v, size_t n) { memset(p, v, n); return 0; }
inline int cudaMemsetAsync(void* p, int v, size_t n, void* = 0) { return cudaMemset(p, v, n); }
template <class T> int cudaMemcpyToSymbol(T& s, const void* p, size_t n, size_t at = 0, int = 0) { return cudaMemcpy((char*)&s + at, p, n, 0); }
template <class T> int cudaMemcpyFromSymbol(void* p, T& s, size_t n, size_t at = 0, int = 0) { return cudaMemcpy(p, (char*)&s + at, n, 0); }
inline int cudaPeekAtLastError() { return lanes::last_error; }
inline int cudaGetLastError() { int e = lanes::last_error; lanes::last_error = 0; return e; }
inline const char* cudaGetErrorString(int e) { return e ? "invalid configuration argument" : "no error"; }
inline int cudaGetDevice(int* id) { return *id = 0; }
inline int cudaGetDeviceCount(int* n) { *n = 1; return 0; }
inline int cudaGetDeviceProperties(cudaDeviceProp* p, int) { *p = {}; return 0; }
inline int cudaDeviceGetAttribute(int* v, cudaDeviceAttr a, int) { const int all[] = {LANES_WIDTH, 2, 1024}; *v = all[a]; return 0; }
inline int cudaEventCreate(cudaEvent_t* e) { *e = new std::chrono::steady_clock::time_point; return 0; }
inline int cudaEventDestroy(cudaEvent_t e) { delete e; return 0; }
inline int cudaEventRecord(cudaEvent_t e, void* = 0) { *e = std::chrono::steady_clock::now(); return 0; }
inline int cudaEventElapsedTime(float* ms, cudaEvent_t a, cudaEvent_t b) { *ms = (*b - *a).count() / 1e6f; return 0; }

// Launches through an untyped pointer. rewriting.py turns each cast to void* into `untyped`, which keeps the signature.
namespace lanes {
struct Call {
  virtual ~Call() = default;
  virtual void run(Config config) = 0;
};
template <class F> Call* call_of(F f) {
  struct Bound : Call {
    F f;
    Bound(F f) : f(f) {}
    void run(Config config) override { f(config); }
  };
  return new Bound(f);
}
// Arguments are copied here, as CUDA copies them when a node is added.
template <class... A> Call* bind(void* kernel, void** args) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return call_of([kernel, ... values = *static_cast<A*>(args[I])](Config c) { launch(c, (void (*)(A...))kernel, values...); });
  }(std::index_sequence_for<A...>{});
}
struct Signature { const void* kernel; Call* (*bind)(void*, void**); };
inline std::vector<Signature> signatures;
template <class T> void* untyped(T value) { return (void*)value; }
template <class... A> void* untyped(void (*kernel)(A...)) {
  signatures.push_back({(void*)kernel, bind<A...>});
  return (void*)kernel;
}
inline Call* bind_untyped(const void* kernel, void** args) {
  for (const Signature& each : signatures)
    if (each.kernel == kernel) return each.bind(const_cast<void*>(kernel), args);
  fail("the kernel's cast to void* was not recognised");
}
struct Node { Config config; Call* call; };
}  // namespace lanes
template <class K> int cudaLaunchKernel(K kernel, dim3 grid, dim3 block, void** args, size_t shared = 0, void* = 0) {
  lanes::Call* call = lanes::bind_untyped(lanes::untyped(kernel), args);
  call->run({grid, block, shared});
  delete call;
  return lanes::last_error;
}

// Graphs hold only kernel nodes, which run in the order that they were added.
typedef std::vector<lanes::Node>*cudaGraph_t, *cudaGraphExec_t;
typedef size_t cudaGraphNode_t;
struct cudaKernelNodeParams { void* func; dim3 gridDim, blockDim; unsigned sharedMemBytes; void **kernelParams, **extra; };
inline int cudaGraphCreate(cudaGraph_t* graph, unsigned) { *graph = new std::vector<lanes::Node>; return 0; }
inline int cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t*, size_t, const cudaKernelNodeParams* p) {
  *node = graph->size();
  graph->push_back({{p->gridDim, p->blockDim, p->sharedMemBytes}, lanes::bind_untyped(p->func, p->kernelParams)});
  return 0;
}
template <class... A> int cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, A...) { *exec = new std::vector(*graph); return 0; }
inline int cudaGraphLaunch(cudaGraphExec_t exec, void*) {
  for (lanes::Node& node : *exec) node.call->run(node.config);
  return lanes::last_error;
}
inline int cudaGraphDestroy(cudaGraph_t graph) { delete graph; return 0; }
inline int cudaGraphExecDestroy(cudaGraphExec_t exec) { delete exec; return 0; }
