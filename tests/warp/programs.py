"""Builds small programs around a kernel body. A line that ends in `// expect` holds a silent fault."""

from support import audit_sources

FIRST_LINE = "int t = threadIdx.x; float v = x[t];"
SUM_OVER_WAVE = "for (int o = warpSize / 2; o > 0; o /= 2) v += __shfl_down(v, o);"
SUM_OVER_32 = "for (int o = 16; o > 0; o /= 2) v += __shfl_down(v, o);"


def program(body, host="", before=""):
    kernel = "__global__ void k(float* x, float* out, int* ids, int n) {\n" + FIRST_LINE
    launcher = f"void run(float* x, float* out, int* ids, int n, cudaDeviceProp& p) {{\n{host}\n}}\n" if host else ""
    return f"{before}\n{kernel}\n{body}\n}}\n{launcher}"


def launch(configuration):
    return f"k<<<{configuration}>>>(x, out, ids, n);"


def silent_faults(source, target="gfx942"):
    """What a user is shown of the warp findings that get past the compiler."""
    return [
        each
        for each in audit_sources(source, [target]).findings
        if (each.category, each.status) == ("warp", "open")
        and each.impact in ("wrong-result", "runtime-error")
        and each.confidence != "low"
    ]


def faulty_lines(source):
    return {place.line for each in silent_faults(source) for place in each.locations if place.role != "evidence"}
