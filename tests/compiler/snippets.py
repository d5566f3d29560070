"""Small programs that nvcc builds, by the rule that they concern.

A line that ends in `// !` is one to change: clang refuses that program as HIP, and accepts every other one.
tests/compile/test_snippets.py holds the audit to that, and tests/compiler/test_strictness.py the compiler.
"""

SNIPPETS = {
    "arch/dependent-name": [
        """template <int N> struct Q { template <int M> __device__ int get(int) { return M; } };
        template <int N> struct User {
          Q<N> q;
          __device__ int run() { return q.get<2>(1); } // !
        };
        __global__ void k(int* p) { *p = User<1>().run(); }""",
        """template <int N> struct Q { template <int M> __device__ int get(int) { return M; } };
        struct Plain { Q<1> q; };
        template <int N> __global__ void k(int* p, Plain plain) { Q<2> q; *p = plain.q.get<N>(1) + q.get<N>(1); }
        template __global__ void k<1>(int*, Plain);""",
    ],
    "arch/device-attribute-lost": [
        """#ifdef __CUDA_ARCH__ // !
        #define BOTH __host__ __device__
        #else
        #define BOTH
        #endif
        BOTH float twice(float x) { return 2 * x; }
        __global__ void k(float* x) { *x = twice(*x); }""",
        """#if defined(__CUDACC__) || defined(__NVCC__)
        #define BOTH __host__ __device__
        #else
        #define BOTH
        #endif
        BOTH float twice(float x) { return 2 * x; }
        __global__ void k(float* x) { *x = twice(*x); }""",
        """#ifdef __NVCC__
        #define BOTH __host__ __device__
        #else
        #define BOTH
        #endif
        BOTH constexpr float twice(float x) { return 2 * x; }
        __global__ void k(float* x) { *x = twice(*x); }""",
    ],
    "arch/device-call-on-host": [
        """inline __host__ __device__ double scale(double x) { return rsqrt(x); }
        inline __host__ __device__ float scale(float x) { return 1 / x; }
        float on_host(float x) { return scale(x); }""",
        """float scale(float x) {
          return rsqrtf(x); // !
        }""",
        """inline __host__ __device__ float scale(float x) {
          return rsqrtf(x); // !
        }
        float on_host(float x) { return scale(x); }""",
        """inline __host__ __device__ float scale(float x) { return rsqrtf(x); }
        __global__ void k(float* x) { *x = scale(rsqrtf(*x)); }
        void run(float* x) { k<<<1, 64>>>(x); }""",
        """#ifdef __HIP_PLATFORM_AMD__
        inline float rsqrtf(float x) { return 1 / sqrtf(x); }
        #endif
        float scale(float x) { return rsqrtf(x); }""",
    ],
    "arch/duplicate-overload": [
        """namespace mine { __device__ float atomicMin(float* p, float v) { return *p = v; } } // !
        using namespace mine;
        __global__ void k(float* p) { atomicMin(p, 1.f); }""",
        """namespace mine { __device__ float atomicMin(float* p, float v) { return *p = v; } }
        using namespace mine;
        __global__ void k(float* p, int* n) { mine::atomicMin(p, 1.f); atomicMin(n, 1); }""",
        """__device__ float atomicMax(float* p, float v) { // !
          return __int_as_float(atomicMax((int*)p, __float_as_int(v)));
        }""",
        """template <class T> __host__ __device__ T min(T a, T b) { return a < b ? a : b; } // !""",
        """template <class T, class U> __device__ T min(T a, U b) { return a < b ? a : b; }
        template <class T> __device__ T atomicMax(T* p, T v) { return *p = v; }""",
        """#if __CUDA_ARCH__ < 600 && defined(__CUDA_ARCH__)
        __device__ double atomicAdd(double* p, double v) { return *p += v; }
        #endif
        namespace mine { __device__ float atomicMax(float* p, float v) { return *p = v; } }""",
    ],
    "arch/extern-shared": [
        """__global__ void k(float* x) {
          __shared__ extern float* tile; // !
          *x = tile[1];
        }""",
        """__global__ void k(float* x) {
          extern __shared__ float tile[64]; // !
          *x = tile[1];
        }""",
        """__global__ void k(float* x) { extern __shared__ float tile[][8]; *x = tile[1][1]; }""",
    ],
    "arch/host-call-on-device": [
        """int look_up(int);
        template <class T> __host__ __device__ T convert(T x) {
          return look_up(x); // !
        }
        __global__ void k(int* p) { *p = convert(*p); }""",
        """#include <random>
        __host__ __device__ inline int noise(unsigned i) {
        #ifdef __CUDA_ARCH__ // !
          return __popc(i);
        #else
          std::mt19937 source(i);
          return source();
        #endif
        }
        __global__ void k(int* p) { *p = noise(*p); }""",
        """#include <stdexcept>
        __host__ __device__ int checked(int i) {
        #ifndef __CUDA_ARCH__ // !
          if (i < 0) throw std::runtime_error("negative");
        #endif
          return i;
        }
        __global__ void k(int* p) { *p = checked(*p); }""",
        """#include <stdexcept>
        __host__ __device__ int checked(int i) {
        #if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
          if (i < 0) throw std::runtime_error("negative");
        #endif
          return i;
        }
        __global__ void k(int* p) { *p = checked(*p); }""",
        """#include <stdexcept>
        __host__ __device__ inline int checked(int i) {
        #ifndef __CUDA_ARCH__
          if (i < 0) throw std::runtime_error("negative");
        #endif
          return i;
        }
        int on_host(int i) { return checked(i); }""",
    ],
    "arch/missing-overload": [
        """__global__ void k(long long* p) {
          atomicOr(p, 1ll); // !
        }""",
        """#include <cooperative_groups.h>
        namespace cg = cooperative_groups;
        __global__ void k(float2* p) {
          auto tile = cg::tiled_partition<32>(cg::this_thread_block());
          p->x = tile.shfl(p->y, 1);
          *p = tile.shfl(*p, 1); // !
        }""",
        """void map(float* host) {
          float* device;
          cudaHostGetDevicePointer((void**)&device, host, 0);
          cudaHostGetDevicePointer(&device, host, 0); // !
        }""",
        """__global__ void k(unsigned long long* p) { atomicOr(p, 1ull); *p = __ffsll(*p); }""",
    ],
    "arch/mixed-minimum": [
        """__global__ void k(float* x, int n, size_t last) {
          x[min(last, (long)n)] = 0; // !
        }""",
        """__global__ void k(float* x, int n, unsigned last) { int i = min(last, n); x[min(i, n)] = 0; }""",
    ],
    "arch/narrowing": [
        """struct Place { int thread, block; };
        __global__ void k(Place* p) {
          *p = Place{threadIdx.x, 0}; // !
          *p = Place{0, blockIdx.x + 1}; // !
        }""",
        """struct Size { unsigned rows; float scale; };
        Size of(int rows) {
          return {rows, 1.f}; // !
        }""",
        """struct Size { unsigned rows; float scale; };
        constexpr int kRows = 4;
        Size of(unsigned short rows) { const int n = kRows * 2; Size a{n, 1}; return {rows, a.scale}; }""",
    ],
    "arch/removed-field": [
        """#include <cuda_runtime.h>
        bool on_device(const cudaPointerAttributes& of) {
        #if CUDART_VERSION < 10000 // !
          return of.memoryType == cudaMemoryTypeDevice;
        #else
          return of.type == cudaMemoryTypeDevice;
        #endif
        }""",
        """struct Buffer { int memoryType; };
        int kind(const Buffer& of) { return of.memoryType; }""",
    ],
    "arch/runtime-array": [
        """int sum(int n) {
          int counts[n] = {0}; // !
          return counts[0];
        }""",
        """int sum(int n) { const int m = 4; int fixed[m * 2] = {0}, open[n];
        open[0] = 1; return fixed[0] + open[0]; }""",
    ],
    "arch/shared-constructor": [
        """struct Guard { int held; __device__ ~Guard() { held = 0; } };
        __global__ void k(int* p) {
          __shared__ Guard guard; // !
          *p = guard.held;
        }""",
        """struct Pair { int key = -1; };
        template <class T> __global__ void k(int* p) {
          __shared__ T slots[4]; // !
          *p = slots[1].key;
        }
        void run(int* p) { k<Pair><<<1, 64>>>(p); }""",
        """struct Pair { int key; __device__ Pair() {} __device__ Pair(int k) : key(k) {} };
        __global__ void k(int* p) { __shared__ Pair slots[4]; __shared__ float4 v; *p = slots[1].key + v.x; }""",
    ],
    "arch/space-mismatch": [
        """#ifdef __CUDACC__
        __host__ __device__
        #endif
        #ifdef _OPENMP
        typedef float real;
        #endif
        inline int twice(int x);
        __host__ __device__ inline int twice(int x) { return 2 * x; }""",
        """__host__ __device__ int twice(int x);
        __device__ int twice(int x) { return 2 * x; } // !""",
        """struct Sum { __device__ Sum(); int value; };
        Sum::Sum() { value = 0; } // !""",
        """__host__ __device__ int twice(int x);
        __host__ __device__ int twice(int y) { return 2 * y; }
        __device__ float twice(float x) { return 2 * x; }""",
    ],
    "arch/spaced-launch": [
        """__global__ void k(int) {}
        void run() {
          k << <1, 64 >> > (0); // !
        }""",
        """template <class T> struct Box {};
        template <class T> __global__ void k(int) {}
        void run() { k<Box<Box<int> > ><<<1, 64>>>(0); }""",
    ],
    "arch/skipped-initializer": [
        """__global__ void k(int* p) {
          switch (*p) {
          case 1: int x = 3; *p = x; break; // !
          default: break;
          }
        }""",
        """__global__ void k(int* p) {
          switch (*p) { case 1: int x; x = 3; *p = x; break; case 2: { int y = 1; *p = y; }
          default: int z = 0; *p = z; }
        }""",
    ],
    "arch/stray-unroll": [
        """__global__ void k(int* p) {
        #pragma unroll // !
          if (*p) p[1] = 0;
        }""",
        """#define EACH(i) for (int i = 0; i < 4; ++i)
        __global__ void k(int* p) {
        #pragma unroll 2
          // a comment
          EACH(i) p[i] = 0;
        #pragma unroll
        #ifdef WIDE
          for (int i = 0; i < 8; ++i) p[i] = 0;
        #else
          while (*p) ++p;
        #endif
        }""",
    ],
    "arch/vector-tag": [
        """struct float3; // !
        __global__ void k(float3* p) {}""",
        """namespace mine { struct float3 { float v[3]; }; __global__ void k(struct float3* p, struct mat3* m) {} }""",
    ],
    "arch/temporary-member": [
        """struct Table { __device__ Table() {} };
        struct Cursor {
          const Table& table;
          __device__ Cursor() : table(Table()) {} // !
        };""",
        """struct Table {};
        __device__ const Table& common() { static Table table; return table; }
        struct Cursor { const Table& table; __device__ Cursor() : table(common()) {} };""",
    ],
    "arch/vector-initializer": [
        """#include <cuda_fp16.h>
        __global__ void k(half2* p) {
          half2 sum = {};
          sum = {}; // !
          *p = sum;
        }""",
        """__global__ void k(float4* p) {
          float4 v = {1.f, 2.f}; // !
          *p = v;
        }""",
        """__global__ void k(float4* p) { float4 v = {1.f, 2.f, 0.f, 0.f}, w = {}, z{0};
        p[0] = v; p[1] = w; p[2] = z; }""",
    ],
    "arch/vector-operator": [
        """__device__ float2 operator*(float2 a, const float2& b) { return make_float2(a.x * b.x, a.y * b.y); } // !""",
        """__host__ __device__ int2 operator*(int2 a, int2 b) { return make_int2(a.x * b.x, a.y * b.y); } // !
        template <class T> __host__ __device__ T squared(T a) {
          return a * a; // !
        }
        __global__ void k(int2* p) { *p = squared(*p); }""",
        """inline __host__ __device__ void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; } // !
        __global__ void k(float2* p) {
          p[0] += p[1]; // !
        }""",
        """inline __device__ void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; }
        inline __host__ __device__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
        __global__ void k(float2* p) { p[0] += p[1] + p[2]; }""",
    ],
    "library/distinct-types": [
        """__global__ void k(int* p) {
          const uint3 block = blockIdx; // !
          *p = block.x;
        }""",
        """__global__ void k() {}
        void run(uint3 threads) {
          k<<<1, threads>>>(); // !
        }""",
        """#include <cuda.h>
        void advance(CUdeviceptr& at, size_t bytes) {
          at = at + bytes; // !
        }""",
        """#include <cuda_runtime.h>
        void release(cudaSurfaceObject_t surface) {
          cudaDestroyTextureObject(surface); // !
        }""",
        """#include <cuda_runtime.h>
        void release(cudaTextureObject_t& t) { if (t != 0) cudaDestroyTextureObject(t); t = 0; }""",
    ],
    "library/merged-types": [
        """#include <cuda.h>
        #include <cuda_runtime.h>
        bool failed(cudaError_t status) { return status; }
        #ifdef __cuda_cuda_h__
        bool failed(CUresult status) { return status; }
        #endif""",
        """#include <cuda.h>
        #include <cuda_runtime.h>
        bool failed(cudaError_t status) { return status; }
        bool failed(CUresult status) { return status; } // !""",
        """#include <cuda.h>
        #include <cuda_runtime.h>
        bool failed(cudaError_t status) { return status; }
        bool failed(CUresult status, int line) { return status; }""",
    ],
    "library/missing-include": [
        """#include <cstdio>
        void clear(char* p) {
          memset(p, 0, 4); // !
        }""",
        """#include <cstring>
        void clear(char* p) { memset(p, 0, 4); }""",
    ],
}

CASES = {f"{rule}-{n}": (rule, source) for rule, sources in SNIPPETS.items() for n, source in enumerate(sources)}


def marked(source):
    return [number for number, line in enumerate(source.split("\n"), 1) if line.endswith("// !")]
