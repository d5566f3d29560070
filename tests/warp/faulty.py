"""Programs that compile for wave64 and go wrong there."""

from warp.programs import SUM_OVER_32, SUM_OVER_WAVE, launch, program

LANE = "int lane = t % warpSize;"
WAVE = "int w = t / warpSize;"

MIXED = {
    "a wave's lanes on a counter that moves by 32": program(
        f"""{LANE}
        for (int first = 0; first < n; first += 32) // expect
          if (first + lane < n) v += x[first + lane];
        {SUM_OVER_WAVE} if (lane == 0) out[0] = v;""",
        launch("1, p.warpSize"),
    ),
    "data that is rarely other than zero": program(
        """int count = ids[t] == (ids[t + n] & 1);
        for (int o = 16; o > 0; o /= 2) count += __shfl_down(count, o); // expect
        if (t % warpSize == 0 && count) atomicAdd(ids + 2 * n, count);""",
        launch("1, 256"),
    ),
    "lanes from the hardware, groups of 32": program(f"""{LANE}
        int row = (blockIdx.x * blockDim.x + t) >> 5; // expect
        for (int i = lane; i < n; i += warpSize) v += x[row * n + i];
        atomicAdd(out + row, v);"""),
    "groups from the hardware, lanes of 32": program(f"""{WAVE}
        int lane = t & 31; // expect
        out[w * n + lane] = v;"""),
    "lane by subtraction": program("""
        int w = t >> 5; // expect
        int lane = t - w * warpSize;
        out[w * n + lane] = v;"""),
    "hardware lane by subtraction": program(f"""{WAVE} int lane = t - w * warpSize;
        {SUM_OVER_32} // expect
        if (lane == 0) out[w] = v;"""),
    "first thread of a group by masking": program(f"""{LANE}
        int base = t & ~31; // expect
        out[base + lane] = v;"""),
    "butterfly by index": program(f"""{LANE}
        for (int o = 16; o; o >>= 1) v += __shfl(v, lane ^ o); // expect
        if (!lane) atomicAdd(out, v);"""),
    "scan by index": program(f"""{LANE}
        for (int o = 1; o <= 16; o *= 2) {{ float u = __shfl(v, lane - o); if (lane >= o) v += u; }} // expect
        out[t] = v;"""),
    "while loop": program(f"""{LANE} int o = 32;
        while (o >>= 1) v += __shfl_xor(v, o); // expect
        if (lane == 0) atomicAdd(out, v);"""),
    "do loop": program(f"""{LANE} int o = 1;
        do {{ v += __shfl_xor(v, o); o += o; }} while (o < 32); // expect
        if (lane == 0) atomicAdd(out, v);"""),
    "countdown": program(f"""{LANE}
        for (int s = 5; s--;) v += __shfl_xor(v, 1 << s); // expect
        if (lane == 0) atomicAdd(out, v);"""),
    "list of offsets": program(f"""{LANE}
        for (int o : {{16, 8, 4, 2, 1}}) v += __shfl_xor(v, o); // expect
        if (lane == 0) atomicAdd(out, v);"""),
    "table of offsets": program(f"""{LANE} const int steps[5] = {{1, 2, 4, 8, 16}};
        for (int i = 0; i < 5; ++i) v += __shfl_xor(v, steps[i]); // expect
        if (lane == 0) atomicAdd(out, v);"""),
    "recursive template": program(
        f"{LANE} v = Sum<16>::of(v); if (lane == 0) atomicAdd(out, v); // expect",
        before="""template <int O> struct Sum {
            static __device__ float of(float v) { return Sum<O / 2>::of(v + __shfl_xor(v, O)); } };
            template <> struct Sum<0> { static __device__ float of(float v) { return v; } };""",
    ),
    "arg max": program(f"""{LANE} int at = t;
        for (int o = 16; o; o /= 2) {{
            float u = __shfl_down(v, o); int from = __shfl_down(at, o); // expect
            if (u > v) {{ v = u; at = from; }}
        }}
        if (lane == 0) ids[t / warpSize] = at;"""),
    "register tile counted by 32": program(f"""{LANE} {WAVE}
        constexpr int each = 256 / 32; // expect
        for (int i = 0; i < each; ++i) v += x[w * 256 + i * warpSize + lane];
        out[t] = v;"""),
    "warps counted by 32 without a launch": program(f"""{WAVE} {LANE}
        constexpr int block = 256;
        for (int r = w; r < n; r += block / 32) out[r * warpSize + lane] = v; // expect"""),
    "slots for a literal count of warps": program(
        f"""{LANE} {WAVE} __shared__ float s[8]; {SUM_OVER_WAVE}
        if (lane == 0) s[w] = v;
        __syncthreads();
        if (t == 0) for (int i = 0; i < 8; ++i) out[0] += s[i]; // expect""",
        launch("n, 256"),
    ),
    "a role for each of four warps": program(
        f"""{LANE} {WAVE}
        if (w == 3) out[lane] = v; // expect""",
        launch("n, 128"),
    ),
    "tree stops at the wave, tail made for 32": program("""__shared__ volatile float s[256]; s[t] = v;
        for (int o = blockDim.x / 2; o > warpSize; o /= 2) { if (t < o) s[t] += s[t + o]; __syncthreads(); }
        if (t < 32) {
            s[t] += s[t + 32]; // expect
            s[t] += s[t + 16]; s[t] += s[t + 8]; s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1];
        }
        if (t == 0) out[blockIdx.x] = s[0];"""),
    "tree stops at the wave, shuffles from 16": program(f"""__shared__ float s[256]; s[t] = v;
        for (int o = blockDim.x / 2; o >= warpSize; o /= 2) {{ if (t < o) s[t] += s[t + o]; __syncthreads(); }}
        v = s[t];
        {SUM_OVER_32} // expect
        if (t == 0) out[0] = v;"""),
    "first wave summed from 16": program(f"""if (t < warpSize) {{
        for (int i = t; i < n; i += warpSize) v += x[i];
        {SUM_OVER_32} // expect
        if (t == 0) out[0] = v; }}"""),
    "CUB over the wave, storage by 32": program("""typedef cub::WarpScan<float> Scan;
        __shared__ Scan::TempStorage room[4];
        Scan(room[t >> 5]).InclusiveSum(v, v); // expect
        out[t] = v;"""),
    "tile of 32, slots by the hardware": program("""
        auto tile = cg::tiled_partition<32>(cg::this_thread_block()); // expect
        v = cg::reduce(tile, v, cg::plus<float>());
        if (tile.thread_rank() == 0) out[t / warpSize] = v;"""),
    "tile with its type written out": program("""cg::thread_block block = cg::this_thread_block();
        cg::thread_block_tile<32> tile = cg::tiled_partition<32>(block); // expect
        v = cg::reduce(tile, v, cg::plus<float>());
        if (t % warpSize == 0) atomicAdd(out, v);"""),
    "C linkage": program(f"""{LANE}
        {SUM_OVER_32} // expect
        if (lane == 0) atomicAdd(out, v);""").replace("__global__", 'extern "C" __global__'),
    "alternative operator names": program(f"""{SUM_OVER_WAVE}
        if (not (t bitand 31) and t < n) atomicAdd(out, v); // expect"""),
}

MASKS = {
    "after an arm that returns": program("""if (n) { out[0] = 0; return; } else { v += 1; }
        unsigned votes = __ballot(v > 0); // expect
        out[t] = __popc(votes);"""),
    "bits tested up to 32": program("""auto m = __ballot(v > 0);
        for (int i = 0; i < 32; ++i) if ((m >> i) & 1) v += __shfl(v, i); // expect
        out[t / warpSize] = v;"""),
    "count compared with 32": program("""
        if (__popcll(__ballot(v > 0)) == 32) out[t / warpSize] = 1; // expect"""),
    "ones shifted right by the lane": program(f"""{LANE}
        ids[t] = __popcll(__ballot(v > 0) & (0xffffffffu >> (31 - lane))); // expect"""),
    "stored in words": program("""auto m = __ballot(v > 0);
        if (t % warpSize == 0) ids[t / warpSize] = m; // expect"""),
    "stored in a local array": program("""unsigned m[2];
        m[0] = __ballot(v > 0); // expect
        ids[t] = m[0];"""),
    "stored in a field": program(
        "Vote b; b.bits = __ballot(v > 0); // expect", before="struct Vote { unsigned bits; };"
    ),
    "stored by an initializer": program(
        "Vote b{__ballot(v > 0), 1}; // expect", before="struct Vote { unsigned bits; int round; };"
    ),
    "stored through a field's pointer": program(
        "Out o = get(); o.words[t / warpSize] = __ballot(v > 0); // expect", before="struct Out { unsigned* words; };"
    ),
    "stored in an array of records": program(
        "((Vote*)ids)[t / warpSize].bits = __ballot(v > 0); // expect", before="struct Vote { unsigned bits; };"
    ),
    "ored into a word": program("atomicOr(&ids[t / warpSize], __ballot(v > 0)); // expect"),
    "lane bit of the other group": program("""unsigned long long m = __ballot(v > 0); // expect
        ids[t] = __popcll(m & ((1ull << (t & 31)) - 1));"""),
    "mask built from a width of 32": program("v = __shfl_sync((1ull << 32) - 1, v, 0); // expect"),
}

GROUPS = {
    "broadcast in rows of 32": program(
        "out[threadIdx.y * 32 + t] = __shfl(x[threadIdx.y * 32 + t], 0); // expect", launch("n, dim3(32, 4)")
    ),
    "the last warp alone": program(
        "if (t >= 256 - 32) out[t % 32] = __popc(__ballot(v > 0)); // expect", launch("n, 256")
    ),
    "a vote that ends a row": program("""int row = t / 32;
        if (__any(v < 0)) return; // expect
        out[row * 32 + t % 32] = v;"""),
    "work queue": program("""int lane = t & 31, i = 0;
        if (lane == 0) i = atomicAdd(ids, 32);
        i = __shfl(i, 0); // expect
        out[i + lane] = v;"""),
}

ROW_PER_WAVE = f"""{LANE} int row = (blockIdx.x * blockDim.x + t) / warpSize; if (row >= n) return;
    {SUM_OVER_WAVE} if (lane == 0) out[row] = v;"""

LAUNCHES = {
    "a grid by 32 into the middle of a buffer": program(
        """int column = blockIdx.x * warpSize + t % warpSize;
        for (int row = t / warpSize; row < n * n * n; row += blockDim.x / warpSize) v += x[row * n + column];
        if (t < warpSize) out[column] = v > 1e30f;""",
        "out += 4096;\nint blocks = n / 32; // expect\nk<<<blocks, 1024>>>(x, out, ids, n);",
    ),
    "rows for each block by 32, with no count": program(
        f"{SUM_OVER_WAVE} if (t % warpSize == 0) out[(blockIdx.x * blockDim.x + t) / warpSize] = v;",
        "k<<<n / (256 / 32), 256>>>(x, out, ids, 0); // expect",
    ),
    "threads counted by a shift": program(ROW_PER_WAVE, launch("((n << 5) + 255) >> 8, 256") + " // expect"),
    "rows per block as a literal": program(ROW_PER_WAVE, launch("(n + 7) / 8, 256") + " // expect"),
    "rounded with ceil": program(ROW_PER_WAVE, launch("(int)ceil(n / 8.0), 256") + " // expect"),
    "capped grid": program(ROW_PER_WAVE, launch("std::max(1, (n + 3) / 4), 128") + " // expect"),
    "one block for all": program(ROW_PER_WAVE, launch("1, n * 32") + " // expect"),
    "configuration in a struct": program(
        ROW_PER_WAVE,
        "Shape s = shape(n);\n" + launch("s.grid, s.block") + " // expect",
        "struct Shape { dim3 grid, block; };\n"
        "Shape shape(int n) { Shape s; s.block.x = 128; s.grid.x = (n + 3) / (128 / 32); return s; }",
    ),
    "configuration as a pair": program(
        ROW_PER_WAVE,
        "auto [grid, block] = shape(n);\n" + launch("grid, block") + " // expect",
        "std::pair<int, int> shape(int n) { return {n * 32 / 256, 256}; }",
    ),
    "fields of a dim3": program(
        f"{SUM_OVER_WAVE} if (t == 0) out[threadIdx.y] = v;",
        "dim3 b; b.x = 32; b.y = 8;\n" + launch("n, b") + " // expect",
    ),
    "block from the device, kernel by 32": program(
        f"for (int i = t + blockDim.x; i < n; i += blockDim.x) v += x[i];\n"
        f"{SUM_OVER_32} // expect\nif (t == 0) out[0] = v;",
        launch("1, p.warpSize"),
    ),
    "shared slots by the hardware, groups of 32": program(
        "extern __shared__ float s[];\nif (t % 32 == 0) s[t / 32] = __shfl_xor(v, 1); // expect",
        launch("n, 256, 256 / p.warpSize * sizeof(float)"),
    ),
    "32 waves in a block": program("out[t] = v;", launch("n, dim3(p.warpSize, 32)") + " // expect"),
    "host refuses": program("out[t] = v;", 'if (p.warpSize > 32) throw std::runtime_error("no"); // expect'),
}

FAULTY = MIXED | MASKS | GROUPS | LAUNCHES
