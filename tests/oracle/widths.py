"""The places where a generated library can keep a width: a fixed 32, or the hardware's."""

from typing import NamedTuple


class Home(NamedTuple):
    device: str  # the width in device code
    host: str  # the width in the launcher; `queried` is the device's answer
    declaration: str = ""  # at file scope
    setup: str = ""  # in the launcher
    parameter: str = ""  # of the kernel
    argument: str = ""
    template: bool = False  # the kernel has the template parameter `kWidth`

    @property
    def local(self) -> bool:
        """Whether a helper function has to be given the width."""
        return bool(self.parameter or self.template)


def _constant(name: str, declaration: str = "") -> Home:
    return Home(name, name, declaration)


def _sent(value: str) -> list[Home]:
    """The ways in which a launcher hands `value` to its kernel."""
    copy = "cudaMemcpyToSymbol(c_width, &width, sizeof width);"
    return [
        Home("width", "width", "", f"int width = {value};", "int width", "width"),
        Home(
            "plan.lanes",
            "plan.lanes",
            "struct Plan { int flags; int lanes; };",
            f"Plan plan = {{0, {value}}};",
            "Plan plan",
            "plan",
        ),
        Home("c_width", "width", "__constant__ int c_width;", f"const int width = {value};\n{copy}"),
        Home("kWidth", value, template=True),
    ]


LITERAL = _constant("32")
BUILT_IN = Home("warpSize", "queried")

FIXED = [
    LITERAL,
    LITERAL,
    _constant("WARP_SIZE", "#define WARP_SIZE 32"),
    _constant("TEAM", "#define LOG_TEAM 5\n#define TEAM (1 << LOG_TEAM)"),
    _constant("kLanes", "constexpr int kLanes = 32;"),
    _constant("kBits", "static const int kBits = 8 * sizeof(unsigned);"),
    _constant("GROUP", "enum { GROUP = 0x20 };"),
    _constant("Traits::threads", "struct Traits { static constexpr int threads = 32; };"),
    _constant("team_size()", "__host__ __device__ constexpr int team_size() { return 32; }"),
    *_sent("32"),
]

HARDWARE = [
    BUILT_IN,
    BUILT_IN,
    BUILT_IN,
    Home("WAVE", "queried", "#define WAVE warpSize"),
    Home("wave_size()", "queried", "__device__ inline int wave_size() { return warpSize; }"),
    _constant(
        "kWave", "#ifdef __HIP_PLATFORM_AMD__\nconstexpr int kWave = 64;\n#else\nconstexpr int kWave = 32;\n#endif"
    ),
    *_sent("queried"),
]

QUERIES = [
    "int queried;\ncudaDeviceGetAttribute(&queried, cudaDevAttrWarpSize, 0);",
    "cudaDeviceProp properties;\ncudaGetDeviceProperties(&properties, 0);\nconst int queried = properties.warpSize;",
]
