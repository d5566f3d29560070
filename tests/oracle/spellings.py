"""Random spellings of the parts that warp-level code is made of."""

from random import Random

from .widths import FIXED, HARDWARE, LITERAL, QUERIES, Home

MASKS = {
    "0xffffffff": "",
    "0xFFFFFFFFu": "",
    "~0u": "",
    "FULL_MASK": "#define FULL_MASK 0xffffffff",
    "kEveryLane": "constexpr unsigned kEveryLane = 0xffffffffu;",
}
# 0 is the identity of both, as no input is negative. There is no xor: it would cancel a value that is taken twice.
SUM, MAXIMUM = "{} + {}", "max({}, {})"
GRAPH = """cudaKernelNodeParams node = {{}};
node.func = (void*){kernel};
node.gridDim = dim3({grid});
node.blockDim = dim3({block});
node.kernelParams = args;
cudaGraph_t graph;
cudaGraphNode_t added;
cudaGraphExec_t exec;
cudaGraphCreate(&graph, 0);
cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node);
cudaGraphInstantiate(&exec, graph, 0);
cudaGraphLaunch(exec, 0);"""


class Speller:
    """Spells one library. Each part asks for the width by its role, and the `odd` role gets the other kind of width."""

    def __init__(self, random: Random, odd: str) -> None:
        self.random, self.odd = random, odd
        self.fixed = random.random() < 0.5
        usual, other = (FIXED, HARDWARE) if self.fixed else (HARDWARE, FIXED)
        self.usual = random.choice(usual)
        sent = self.usual.setup or self.usual.local  # two widths that the launcher sends would share their names
        self.other = other[0] if sent else random.choice(other)
        self.homes = [self.usual]
        self.mask = random.choice(list(MASKS))
        self.helpers: list[str] = []
        self.operator = random.choice([SUM, SUM, MAXIMUM])
        self.threads = random.choice([64, 128, 256])
        self.two_dimensional = random.random() < 0.25
        self.tid = "(threadIdx.y * blockDim.x + threadIdx.x)" if self.two_dimensional else "threadIdx.x"

    def pick(self, *spellings: str) -> str:
        return self.random.choice(spellings)

    def home(self, role: str) -> Home:
        home = self.other if role == self.odd else self.usual
        if home not in self.homes:
            self.homes.append(home)
        return home

    def width(self, role: str) -> str:
        return self.home(role).device

    def is_fixed(self, role: str) -> bool:
        return self.fixed != (role == self.odd)

    def combine(self, first: str, second: str) -> str:
        return self.operator.format(first, second)

    def lane(self, role: str = "lane") -> str:
        width, tid = self.width(role), self.tid
        forms = [f"{tid} % {width}", f"{tid} & ({width} - 1)", f"{tid} - {tid} / {width} * {width}"]
        if self.home(role) == LITERAL:
            forms += [f"{tid} & 31", f"{tid} & 0x1f"]
        return "threadIdx.x" if self.two_dimensional and role != self.odd else self.pick(*forms)

    def _divided(self, value: str, role: str) -> str:
        shift = self.home(role) == LITERAL and self.random.random() < 0.5
        return f"({value} >> 5)" if shift else f"({value} / {self.width(role)})"

    def group(self) -> str:
        return "threadIdx.y" if self.two_dimensional and self.odd != "group" else self._divided(self.tid, "group")

    def groups(self, role: str) -> str:
        """How many of them a block has."""
        size = "blockDim.x * blockDim.y" if self.two_dimensional else "blockDim.x"
        return self._divided(self.pick(size, str(self.threads)), role)

    def leader(self) -> str:
        lane = f"({self.lane('leader')})" if self.odd == "leader" or self.random.random() < 0.3 else "lane"
        return self.pick(f"{lane} == 0", f"!{lane}", f"0 == {lane}", f"{lane} < 1")

    def _wrapped(self, name: str, statements: str, role: str) -> str:
        """Statements that update `v` and call the width `@`: in place, or in a function, a lambda or a macro."""
        home = self.home(role)
        in_place = statements.replace("@", home.device)
        form = self.pick("in place", "function", "function", "lambda", "macro")
        name += str(len(self.helpers))
        if form == "in place":
            return in_place
        if form == "lambda":
            return f"v = [&](int v) {{\n{in_place}\nreturn v;\n}}(v);"
        if form == "macro":
            self.helpers.append(f"#define {name.upper()}(v) do {{ {' '.join(in_place.splitlines())} }} while (0)")
            return f"{name.upper()}(v);"
        head = self.pick("__device__ int {}(int v", "template <class T>\n__device__ __forceinline__ T {}(T v")
        parameters, arguments = (", int lane", ", lane") if "lane" in statements else ("", "")
        if "@" in statements and (home.local or self.random.random() < 0.3):
            parameters, arguments = f"{parameters}, int n", f"{arguments}, {home.device}"
            in_place = statements.replace("@", "n")
        self.helpers.append(f"{head.format(name)}{parameters}) {{\n{in_place}\nreturn v;\n}}")
        return f"v = {name}(v{arguments});"

    def reduce(self, everywhere: bool = False) -> str:
        """Leaves the total of `v` in the first lane, or in every lane."""
        if not self.is_fixed("reduce") and self.operator == SUM and self.random.random() < 0.2:
            return f"v = __reduce_add_sync({self.mask}, v);"
        shuffle = "__shfl_xor_sync" if everywhere else self.pick("__shfl_xor_sync", "__shfl_down_sync")
        step = "v = " + self.combine("v", f"{shuffle}({self.mask}, v, STEP{self.pick('', '', ', @')})") + ";"
        looped = step.replace("STEP", "d")
        forms = [
            f"for (int d = @ / 2; d > 0; d /= 2) {looped}",
            f"for (int d = @ >> 1; d; d >>= 1) {looped}",
            f"for (int d = 1; d < @; d <<= 1) {looped}",
            f"{{\nint d = @;\nwhile (d >>= 1) {looped}\n}}",
        ]
        if self.is_fixed("reduce"):
            forms.append("\n".join(step.replace("STEP", str(d)) for d in (16, 8, 4, 2, 1)))
            forms.append(f"for (int k = 4; k >= 0; --k) {step.replace('STEP', '1 << k')}")
        return self._wrapped("fold", self.pick(*forms), "reduce")

    def scan(self) -> str:
        combined = self.combine("v", "below")
        update = self.pick(f"if (lane >= d) v = {combined};", f"v = lane < d ? v : {combined};")
        loop = self.pick("for (int d = 1; d < @; d *= 2)", "for (int d = 1; d <= @ / 2; d += d)")
        statements = f"{loop} {{\nconst int below = __shfl_up_sync({self.mask}, v, d);\n{update}\n}}"
        return self._wrapped("prefix", statements, "scan")

    def broadcast(self, source: str) -> str:
        """The `v` of one lane of the group."""
        if not self.is_fixed("broadcast"):
            return f"__shfl_sync({self.mask}, v, {source}{self.pick('', '', ', warpSize')})"
        width = self.width("broadcast")
        return self.pick(
            f"__shfl_sync({self.mask}, v, {source}, {width})",
            f"__shfl_sync({self.mask}, v, {self.tid} / {width} * {width} + {source})",
        )

    def ballot(self, predicate: str) -> tuple[str, str, str]:
        """The declaration of `votes`, the function that counts its bits, and a 1 of its type."""
        call = f"__ballot_sync({self.mask}, {predicate})"
        narrow, wide = self.pick("unsigned", "unsigned int", "uint32_t"), self.pick("unsigned long long", "uint64_t")
        if self.odd == "mask":
            kind, count, one = self.random.choice([(narrow, "__popc", "1u"), (wide, "__popc", "1ull")])
            return f"const {kind} votes = {call};", count, one
        if self.is_fixed("ballot"):
            own_half = f"({wide}){call} >> ({self.tid} % warpSize & 32)"
            return f"const {narrow} votes = {own_half};", "__popc", "1u"
        return f"const {self.pick(wide, 'auto')} votes = {call};", "__popcll", "1ull"

    def any(self, predicate: str) -> str:
        if self.is_fixed("vote"):
            return f"unsigned((uint64_t)__ballot_sync({self.mask}, {predicate}) >> ({self.tid} % warpSize & 32)) != 0"
        forms = ("__any_sync({}, {})", "!__all_sync({}, !({}))", "__ballot_sync({}, {}) != 0")
        return self.pick(*forms).format(self.mask, predicate)

    def _launch(self, kernel: str, grid: str, block: str, arguments: list[str]) -> str:
        form = self.pick("chevrons", "chevrons", "dim3", "pointer", "untyped", "graph")
        listed, addresses = ", ".join(arguments), f"void* args[] = {{{', '.join(f'&{each}' for each in arguments)}}};"
        return {
            "chevrons": f"{kernel}<<<{grid}, {f'dim3({block})' if self.two_dimensional else block}>>>({listed});",
            "dim3": f"const dim3 grid({grid}), block({block});\n{kernel}<<<grid, block, 0, 0>>>({listed});",
            "pointer": f"auto* entry = {kernel};\nentry<<<{grid}, dim3({block})>>>({listed});",
            "untyped": f"{addresses}\ncudaLaunchKernel((void*){kernel}, dim3({grid}), dim3({block}), args, 0, 0);",
            "graph": f"{addresses}\n{GRAPH.format(kernel=kernel, grid=grid, block=block)}",
        }[form]

    def library(self, body: str, grid: str, before: str = "", after: str = "", output: str = "out") -> str:
        """A kernel with `body`, and its launcher `run`, which has `before` and `after` around the launch."""
        across = self.usual.host
        block = f"{across}, {self.threads} / {across}" if self.two_dimensional else str(self.threads)
        arguments = ["in", output, "rows", "cols", *(home.argument for home in self.homes if home.argument)]
        parameters = "".join(f", {home.parameter}" for home in self.homes if home.parameter)
        kernel = f"__global__ void kernel(const int* in, int* out, int rows, int cols{parameters}) {{\n{body}\n}}"
        template = next((home for home in self.homes if home.template), None)
        launch = self._launch("kernel<32>" if template else "kernel", grid, block, arguments)
        if template:
            kernel = f"template <int kWidth>\n{kernel}"
        if template and template.host == "queried":
            launch = f"if (queried == 64) {{\n{launch.replace('<32>', '<64>')}\n}} else {{\n{launch}\n}}"
        host = "\n".join(filter(None, [*(home.setup for home in self.homes), before, launch, after]))
        if "queried" in host:
            host = f"{self.pick(*QUERIES)}\n{host}"
        launcher = f"void run(const int* in, int* out, int rows, int cols) {{\n{host}\n}}"
        parts = [MASKS[self.mask], *(home.declaration for home in self.homes), *self.helpers, kernel, launcher]
        return _indented("\n\n".join(filter(None, parts)))


def _indented(code: str) -> str:
    lines, depth = [], 0
    for line in code.splitlines():
        lines.append("  " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"
