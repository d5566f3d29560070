"""Programs that look like the faulty ones and are right on wave64."""

from warp.faulty import LANE, ROW_PER_WAVE, WAVE
from warp.programs import SUM_OVER_32, SUM_OVER_WAVE, launch, program

HARMLESS = {
    "32 throughout": program(f"{SUM_OVER_32} if (t % 32 == 0) out[t / 32] = v;", launch("n / 8, 256")),
    "the hardware throughout": program(ROW_PER_WAVE, launch("n / (256 / p.warpSize), 256")),
    "a stride over the grid": program(
        f"""{LANE} int waves = gridDim.x * blockDim.x / warpSize;
        for (int r = (blockIdx.x * blockDim.x + t) / warpSize; r < n; r += waves) out[r * warpSize + lane] = v;""",
        launch("n / 8, 256"),
    ),
    "second stage from 16": program(f"""{LANE} {WAVE} __shared__ float s[32]; {SUM_OVER_WAVE}
        if (lane == 0) s[w] = v;
        __syncthreads();
        v = t < blockDim.x / warpSize ? s[lane] : 0;
        if (w == 0) {{ {SUM_OVER_32} }}
        if (t == 0) out[0] = v;"""),
    "spare slots": program(
        f"""{LANE} {WAVE} __shared__ float s[256 / 32]; {SUM_OVER_WAVE}
        if (lane == 0) s[w] = v;
        __syncthreads();
        if (t == 0) for (int i = 0; i < blockDim.x / warpSize; ++i) out[0] += s[i];""",
        launch("n, 256"),
    ),
    "slots cleared first": program(
        f"""{LANE} {WAVE} __shared__ float s[8]; if (t < 8) s[t] = 0; __syncthreads(); {SUM_OVER_WAVE}
        if (lane == 0) s[w] = v;
        __syncthreads();
        if (t == 0) for (int i = 0; i < 8; ++i) out[0] += s[i];""",
        launch("n, 256"),
    ),
    "the last step for wide waves": program(f"""{LANE}
        if (warpSize > 32) v += __shfl_down(v, 32);
        {SUM_OVER_32} if (lane == 0) atomicAdd(out, v);"""),
    "a path for each width": program("""int lane = warpSize == 64 ? t & 63 : t & 31;
        int shift = warpSize == 64 ? 6 : 5;
        for (int s = 0; s < shift; ++s) v += __shfl_xor(v, 1 << s);
        if (lane == 0) out[t >> shift] = v;"""),
    "a branch for each width": program(f"""{LANE} int first = 16; if (warpSize == 64) first = 32;
        for (int o = first; o; o /= 2) v += __shfl_xor(v, o);
        if (lane == 0) out[t / warpSize] = v;"""),
    "a fallback for another width": program(
        "ids[t] = all<32>(v > 0);",
        before="""template <int W> __device__ int all(int p) {
            if (W == warpSize) { return __all(p); }
            else { for (int o = W / 2; o; o /= 2) p = __shfl_xor(p, o, W) && p; return p; } }""",
    ),
    "a size compared with the wave": program(
        "ids[t] = each(32);",
        before="__device__ int each(int n) { if (n <= warpSize) return 1; return n / warpSize; }",
    ),
    "sub-lanes on purpose": program("""int sub = warpSize > 32 ? t % 32 : t;
        out[t] = __shfl(v, sub % 32, 32);"""),
    "a bitmap beside hardware lanes": program(f"""{LANE} int i = blockIdx.x * blockDim.x + t;
        v = (ids[i / 32] >> (i % 32)) & 1; {SUM_OVER_WAVE} if (lane == 0) atomicAdd(out, v);"""),
    "a quantization block beside hardware lanes": program(f"""{LANE} int i = blockIdx.x * blockDim.x + t;
        v *= x[i / 32]; {SUM_OVER_WAVE} if (lane == 0) atomicAdd(out, v);"""),
    "padding against bank conflicts": program(f"""{LANE} {WAVE} __shared__ float s[300];
        s[t + (t >> 5)] = v; {SUM_OVER_WAVE} if (lane == 0) out[w] = v;"""),
    "a checked register tile": program(f"""{LANE} {WAVE} float sum = 0;
        for (int i = 0; i < 256 / 32; ++i) {{ int c = i * warpSize + lane; if (c < 256) sum += x[w * 256 + c]; }}
        v = sum; {SUM_OVER_WAVE} if (lane == 0) out[w] = v;"""),
    "a value that the whole wave shares": program(
        "int team = __shfl(t / 128, 0); int b = __shfl(blockIdx.x, 0); out[team * 32 + t % 32 + b] = v;"
    ),
    "a broadcast from the group's own base": program("""int lane = t & 31;
        v = __shfl(v, (t & (warpSize - 1)) - lane); if (lane == 0) out[t / 32] = v;"""),
    "a broadcast by masking": program("v = __shfl(v, t & ~31); if (t % 32 == 0) out[t / 32] = v;"),
    "the first warp alone": program("if (t < 32) out[t] = __popc(__ballot(v > 0));", launch("n, 256")),
    "one group in a block": program("out[t % 32] = __shfl(v, 0) + __popc(__ballot(v > 0));", launch("n, 32")),
    "each group takes its half": program("""int lane = t & 31;
        unsigned m = __ballot(v > 0) >> (t & 32); ids[t] = __popc(m & ((1u << lane) - 1));"""),
    "both halves counted": program("""auto m = __ballot(v > 0);
        ids[t] = __popc((unsigned)m) + __popc((unsigned)(m >> 32));"""),
    "a ballot as a truth": program("if (__ballot(v > 0) != 0) out[0] = 1; bool any = __ballot(v < 0); ids[0] = any;"),
    "a flag for the whole grid": program("if (__any(v < 0) && t % 32 == 0) ids[0] = 1;"),
    "sub-wave tiles": program(f"""{LANE}
        for (int o = 4; o; o /= 2) v += __shfl_xor(v, o, 8);
        if (lane % 8 == 0) out[t / 8] = v;"""),
    "halves of a wave": program(f"""{LANE}
        for (int o = 16; o; o /= 2) v += __shfl_xor(v, o, 32);
        if (lane % 32 == 0) atomicAdd(out, v);"""),
    "tree with a tail from 32": program("""__shared__ volatile float s[256]; s[t] = v;
        for (int o = blockDim.x / 2; o > 32; o /= 2) { if (t < o) s[t] += s[t + o]; __syncthreads(); }
        if (t < 32) for (int o = 32; o; o /= 2) s[t] += s[t + o];"""),
    "tree by the hardware": program(f"""__shared__ float s[256]; s[t] = v;
        for (int o = blockDim.x / 2; o >= warpSize; o /= 2) {{ if (t < o) s[t] += s[t + o]; __syncthreads(); }}
        if (t < warpSize) {{ v = s[t]; {SUM_OVER_WAVE} }}
        if (t == 0) out[0] = v;"""),
    "CUB with a width of 32": program("""using R = cub::WarpReduce<float, 32>; __shared__ R::TempStorage room[4];
        v = R(room[t / 32]).Sum(v); if (t % 32 == 0) out[t / 32] = v;"""),
    "a size that only happens to be 32": program(
        """extern __shared__ int counts[];
        for (int i = 0; i < n; ++i) counts[t * n + i] = 0;
        for (int i = t; i < 100; i += blockDim.x) counts[t * n + ids[i] % n] += 1;
        __syncthreads();
        if (t < n) { int sum = 0; for (int i = 0; i < blockDim.x; ++i) sum += counts[i * n + t]; out[t] = sum; }""",
        f"if (n <= 64) {launch('1, max(n, p.warpSize), max(n, p.warpSize) * n * 4')}",
    ),
    "a class with a layout for each vendor": program(
        "__shared__ float s[256]; for (int i = 0; i < Tile::items; ++i) s[Tile::at(i)] = 1; *out = s[0];",
        launch("1, p.warpSize"),
        """struct Tile {
        #ifdef __HIP_PLATFORM_AMD__
            static constexpr int items = 256 / C10_WARP_SIZE;
            static __device__ int at(int i) { return i * warpSize + threadIdx.x; }
        #else
            static __device__ int at(int i) { return i * 32 + threadIdx.x; }
            static constexpr int items = 256 / 32;
        #endif
        };""",
    ),
    "rows of 32 in a kernel that nothing launches": program(
        "__shared__ float s[32]; s[t] = v; if (n < 0) out[0] = warpSize; out[threadIdx.y * 32 + t] = s[t];"
    ),
    "written for AMD's wave32 GPUs": program(
        "out[t / 32 * 32 + t % 32] = x[__builtin_amdgcn_readfirstlane(t / 32)];", launch("1, 128")
    ),
    "large shared arrays in many blocks": program(
        """__shared__ float s[32][256]; int lane = t % warpSize; v = x[blockIdx.x * 256 + t];
        for (int h = 1; h < warpSize; h *= 2) v += __shfl_xor(v, h);
        for (int h = warpSize; h < 256; h *= 2) {
            s[4][t] = s[0][t] = v; __syncthreads(); v += s[4][t ^ h] + 0 * s[0][t % 32]; __syncthreads();
        }
        out[blockIdx.x * 256 + t] = v;""",
        launch("8, 256"),
    ),
    "rounds that overlap and store the same": program(
        """for (int first = 0; first < n; first += 32)
          if (first + t % warpSize < n) out[first + t % warpSize] = x[first + t % warpSize];""",
        launch("1, p.warpSize"),
    ),
    "a tile of 32 by 32": program("out[threadIdx.y * n + t] = v;", launch("dim3(n / 32, n / 32), dim3(32, 32)")),
    "a host path for each width": program(
        "out[t] = v;",
        f"if (p.warpSize == 64) {launch('n, 64')} else if (p.warpSize == 32) {launch('n, 32')} else abort();",
    ),
    "a host check that allows both": program("out[t] = v;", "assert(p.warpSize == 32 || p.warpSize == 64);"),
}
