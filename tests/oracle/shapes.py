"""What the generated kernels compute. Each reads a `rows` by `cols` matrix, and is right at 32 lanes."""

from collections.abc import Callable

from .spellings import SUM, Speller


def _per_row(s: Speller, work: str) -> str:
    """One group to a row: each row has its own, or a few groups walk over them all."""
    head = f"const int lane = {s.lane()};"
    first = f"blockIdx.x * {s.groups('group')} + {s.group()}"
    form = s.pick("return", "if", "loop")
    body = {
        "return": f"const int row = {first};\nif (row >= rows) return;\n{work}",
        "if": f"const int row = {first};\nif (row < rows) {{\n{work}\n}}",
        "loop": f"for (int row = {first}; row < rows; row += gridDim.x * {s.groups('group')}) {{\n{work}\n}}",
    }[form]
    width, threads = s.home("launch").host, s.threads
    grid = s.pick(f"(rows * {width} + {threads - 1}) / {threads}", f"(rows - 1) / ({threads} / {width}) + 1")
    return s.library(f"{head}\n{body}", grid)


def _columns(s: Speller) -> str:
    return f"for (int c = lane; c < cols; c += {s.width('stride')})"


def _chunks(s: Speller, work: str) -> str:
    return (
        f"for (int first = 0; first < cols; first += {s.width('stride')}) {{\nconst int c = first + lane;\n{work}\n}}"
    )


def _gathered(s: Speller) -> str:
    return f"int v = 0;\n{_columns(s)} v = {s.combine('v', 'in[row * cols + c]')};"


def _store(s: Speller) -> str:
    return f"if ({s.leader()}) {s.pick('out[row] = v', 'atomicAdd(out + row, v)')};"


def row_update(s: Speller) -> str:
    return _per_row(s, f"{_columns(s)} atomicAdd(&out[row * cols + c], in[row * cols + c] + 1);")


def row_total(s: Speller) -> str:
    return _per_row(s, f"{_gathered(s)}\n{s.reduce()}\n{_store(s)}")


def row_centre(s: Speller) -> str:
    butterfly = s.odd != "broadcast" and s.random.random() < 0.4
    total = s.reduce(everywhere=True) if butterfly else f"{s.reduce()}\nv = {s.broadcast('0')};"
    return _per_row(s, f"{_gathered(s)}\n{total}\n{_columns(s)} out[row * cols + c] = in[row * cols + c] - v;")


def row_scan(s: Speller) -> str:
    last = s.broadcast(f"{s.width('last')} - 1")
    work = f"int v = c < cols ? in[row * cols + c] : 0;\n{s.scan()}\nv = {s.combine('v', 'carry')};\n"
    work += f"if (c < cols) out[row * cols + c] = v;\ncarry = {last};"
    return _per_row(s, f"int carry = 0;\n{_chunks(s, work)}")


def row_count(s: Speller) -> str:
    votes, count, _ = s.ballot("c < cols && in[row * cols + c] % 3 == 0")
    work = f"{votes}\nv += {count}(votes);"
    return _per_row(s, f"int v = 0;\n{_chunks(s, work)}\n{_store(s)}")


def row_filter(s: Speller) -> str:
    votes, count, one = s.ballot("keep")
    work = f"const bool keep = c < cols && (in[row * cols + c] & 1);\n{votes}\n"
    work += f"if (keep) out[row * cols + kept + {count}(votes & (({one} << lane) - 1))] = in[row * cols + c];\n"
    work += f"kept += {count}(votes);"
    return _per_row(s, f"int kept = 0;\n{_chunks(s, work)}")


def row_search(s: Speller) -> str:
    search = f"bool found = false;\n{_columns(s)} found |= in[row * cols + c] % 128 == 7;"
    return _per_row(s, f"{search}\nconst int v = {s.any('found')};\n{_store(s)}")


def _per_element(s: Speller) -> tuple[str, str]:
    """The start of a kernel in which each group totals its own elements, and its grid."""
    load = f"const int i = blockIdx.x * {s.threads} + {s.tid};\nint v = i < rows * cols ? in[i] : 0;"
    return f"const int lane = {s.lane()};\n{load}\n{s.reduce()}", f"(rows * cols + {s.threads - 1}) / {s.threads}"


def grid_total(s: Speller) -> str:
    s.operator = SUM  # a single maximum is often right by chance
    start, grid = _per_element(s)
    return s.library(f"{start}\nif ({s.leader()}) atomicAdd(out, v);", grid)


def block_total(s: Speller) -> str:
    start, grid = _per_element(s)
    share = f"__shared__ int partial[32];\nif ({s.leader()}) partial[{s.group()}] = v;\n__syncthreads();"
    if s.random.random() < 0.5:
        finish = f"v = lane < {s.groups('count')} ? partial[lane] : 0;\n{s.reduce()}"
    else:
        finish = f"v = 0;\nfor (int g = 0; g < {s.groups('count')}; ++g) v = {s.combine('v', 'partial[g]')};"
    return s.library(f"{start}\n{share}\n{finish}\nif ({s.tid} == 0) out[blockIdx.x] = v;", grid)


def two_passes(s: Speller) -> str:
    """The host, or a second kernel, totals one value for each group."""
    s.operator = SUM
    start, grid = _per_element(s)
    body = f"{start}\nif ({s.leader()}) out[blockIdx.x * {s.groups('group')} + {s.group()}] = v;"
    before = f"const int blocks = {grid};\nconst int count = blocks * {s.threads} / {s.home('count').host};\n"
    before += f"int* partial;\ncudaMalloc(&partial, blocks * {s.threads} * sizeof(int));"
    total = f"int total = 0;\nfor (int g = 0; g < count; ++g) total = {s.combine('total', 'values[g]')};"
    if s.random.random() < 0.5:
        s.helpers.append(
            f"__global__ void finish(const int* values, int count, int* out) {{\n{total}\n*out = total;\n}}"
        )
        after = "finish<<<1, 1>>>(partial, count, out);"
    else:
        after = "std::vector<int> values(count);\n"
        after += f"cudaMemcpy(values.data(), partial, count * sizeof(int), cudaMemcpyDeviceToHost);\n{total}\n"
        after += "cudaMemcpy(out, &total, sizeof total, cudaMemcpyHostToDevice);"
    return s.library(body, "blocks", before, f"{after}\ncudaFree(partial);", output="partial")


ROW = ("lane", "group", "stride", "launch")
# Each shape, and the roles in it that can take the other width.
SHAPES: dict[Callable[[Speller], str], tuple[str, ...]] = {
    row_update: ROW,
    row_total: (*ROW, "reduce", "reduce", "leader"),
    row_centre: (*ROW, "reduce", "broadcast", "broadcast"),
    row_scan: (*ROW, "scan", "last", "broadcast"),
    row_count: (*ROW, "ballot", "mask", "mask", "leader"),
    row_filter: (*ROW, "ballot", "mask", "mask"),
    row_search: ("group", "stride", "vote", "vote", "leader"),
    grid_total: ("lane", "reduce", "leader"),
    block_total: ("lane", "group", "reduce", "leader", "count"),
    two_passes: ("group", "reduce", "leader", "count", "count"),
}
