"""A fault that only following values finds, and what an audit makes of it."""

from support import findings

FAULT = "unsigned votes = __ballot_sync(~0ull, x[threadIdx.x] > 0);\natomicAdd(out, __popc(votes));\n"
SOUND = "auto all = __ballot_sync(~0ull, x[threadIdx.x] > 0);\nif (!__lane_id()) atomicAdd(out, __popcll(all));\n"
HELPER = f"__device__ void count(const float* x, int* out) {{\n{FAULT}}}\n"


def kernel(body, before="", head="__global__ void k"):
    return f"{before}\n{head}(const float* x, int* out) {{\n{body}\n}}\n"


def faulty_files(audit):
    """Those with an open fault that some kernel is blamed for."""
    return sorted(each.locations[0].path for each in findings(audit, "warp/ballot") if each.kernels)


def gaps(audit):
    return [(gap.kind, gap.path) for each in audit.kernels for gap in each.targets["gfx942"].gaps]


def tiers(audit):
    return [each.targets["gfx942"].tier for each in audit.kernels]
