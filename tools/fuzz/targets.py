"""What is fuzzed. Each target takes any bytes, and raises only if it has found a fault.

Targets expect WAVESCOPE_DEBUG=1, under which a worker's exception is not turned into a note under coverage.
"""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

import wavescope
from wavescope.decoding import decode
from wavescope.detectors.ptx.assembly import read_ptx
from wavescope.detectors.ptx.template import keyword_positions, read_template
from wavescope.discover import Tree, read_build
from wavescope.facts.extraction import extract_facts
from wavescope.facts.schema import FileFacts
from wavescope.facts.survey import survey
from wavescope.knowledge.rules import all_rules
from wavescope.syntax.attributes import learn_attributes
from wavescope.syntax.conditions import Truth, compile_condition

C_WORDS = """
    __global__ __device__ __shared__ __launch_bounds__( void int unsigned constexpr auto template< typename struct
    namespace using operator return for( if( else sizeof( <<< >>> :: -> R"( )" /* */ // #if #ifdef #elif #else #endif
    #define #undef #include ## __VA_ARGS__ ... asm( volatile warpSize threadIdx.x __shfl_xor_sync( __ballot_sync( 32
    0xffffffff cublasSgemm( cub:: ( ) { } [ ] < > , ; = " ' \\
"""
EXPRESSION_WORDS = """
    defined( __has_include( A F( N warpSize sizeof(int) (int) static_cast<int>( true 0 1 -1 32 077 0x7fffffffffffffff
    1e9 1.5f 1u 'a' && || << >> <= == != ? : / % * + - ~ ! ( ) ,
"""
STATEMENT_WORDS = """
    x[t] p[t] s[t] o.a o.b[t] o.f( g<32>( v t n warpSize blockDim.x 0 1 -1 32 64 1e9 ~0ull = += /= % / << >> & * - <
    == && ? : , ; ( ) { } [ ] if( else for(;;) while( do switch( case break continue return goto int float auto char*
    (long) sizeof( [&](auto) __shfl( __shfl_xor_sync( __ballot( __any( __match_any_sync( __popc( __ffs( atomicAdd(
    atomicCAS( min( memcpy(
"""
PTX_WORDS = """
    asm( volatile " R"( )" : "=r"(x) "l"(p) %0 %%laneid @p { } ; .reg .pred mov.u32 ld.global.nc mma.sync.aligned
    cp.async wgmma .sp ::cta v_mov_b32 // /* \\n L: ( ) ,
"""
CMAKE_WORDS = """
    if( elseif( else() endif() foreach(x endforeach() while( endwhile() function(f endfunction() macro(m endmacro() f(
    m( return() break() continue() set( unset( option( list( string( file( include(
    add_subdirectory( add_library( project(
    cmake_parse_arguments( get_filename_component( set_property( target_compile_options( APPEND REMOVE_ITEM FILTER
    EXCLUDE REGEX TRANSFORM PREPEND GLOB CACHE FORCE PARENT_SCOPE PARSE_ARGV IN LISTS NOT AND DEFINED STREQUAL MATCHES
    USE_HIP CUDA a.cu *.cu -DX ${ $ENV{ $< BOOL: } > ( ) " [[ ]] # ; \\
"""
MAKE_WORDS = """
    ifeq( ifdef else endif define endef include $( $(call $(foreach $(if $(wildcard $(patsubst $(subst $(filter-out
    $(addprefix $(shell which nvcc hipcc USE_HIP a.cu %.o -DX -I := ?= += = : ; , ) $$ $@ # \\
"""
PYTHON_WORDS = """
    if else: for in not and or def f( return break lambda: try: except: torch.version.hip os.getenv( os.path.join(
    glob.glob( CUDAExtension( .append( .remove( define_macros= "a.cu" "-DX" f"{x}" None x + += / = == * **
    ( ) [ ] { } , :
"""
GPU_PYTHON_WORDS = """
    @triton.jit @triton.autotune( triton.Config( tl.constexpr tl.extra.cuda.gdc_wait() tl.inline_asm_elementwise(
    [(1,)]( num_warps= maxnreg= cupy.RawKernel( cupy.ElementwiseKernel( "__global__ void k(int* x){" "}" .format( .join(
    .replace( string.Template( torch.cuda.get_device_capability() torch.float8_e4m3fnuz torch._scaled_mm( 448 32 // >=
    import from as class self. with while global raise assert min( range( zip( dict( ''' type :=
"""


class Target(NamedTuple):
    run: Callable[[bytes], None]
    words: str  # worth inserting
    language: str  # of the rules' examples that are its seeds

    def seeds(self) -> list[bytes]:
        examples = (example for rule in all_rules() for example in rule.examples().values())
        return [each.code.encode() for each in examples if each.language == self.language] or [b"A + 1"]


def pre_pass(data: bytes) -> None:
    try:
        text = decode(data)
    except wavescope.WavescopeError:
        return
    facts = extract_facts(text, learn_attributes(survey("a.cu", data, "").candidates))
    assert list(map(len, facts.code.split("\n"))) == list(map(len, text.split("\n"))), "offsets moved"
    assert all(0 <= each.start <= each.name_start < each.end <= len(text) for each in facts.functions)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(facts), type=FileFacts).code == facts.code


class _Macros(NamedTuple):
    guess: int

    def is_defined(self, name: str) -> Truth:
        return Truth(int(bool(self.guess)), False)

    def value_of(self, name: str, arguments: list[Truth] | None) -> Truth:
        return Truth(self.guess, False)


def conditions(data: bytes) -> None:
    condition = compile_condition(data.decode(errors="replace"))
    results = [condition(_Macros(guess)) for guess in (0, 1, -64)]
    assert len({result.value for result in results if result.certain}) <= 1, "a certain value depends on a guess"


def ptx(data: bytes) -> None:
    text = data.decode(errors="replace")
    read_ptx(text, "r", device_only=True)
    for keyword in keyword_positions(text)[:8]:
        if template := read_template(text, keyword):
            read_ptx(template.text, template.constraints, device_only=False)


def whole_audit(data: bytes, name: str = "a.cu") -> None:
    with tempfile.TemporaryDirectory() as folder, suppress(wavescope.WavescopeError):
        Path(folder, name).write_bytes(data)
        audit = wavescope.audit(folder, ["gfx942"], jobs=1, cache=False)
        lines = decode(data).count("\n") + 1
        places = [place for finding in audit.findings for place in finding.locations]
        assert all(1 <= place.line <= place.end_line <= lines and place.column >= 1 for place in places)
        msgspec.json.encode(audit)


def constants(data: bytes) -> None:
    """The bytes as a constant, in each place where one decides a finding."""
    whole_audit(
        b"""
        #define A (%b)
        #define F(x) (x + A)
        constexpr int N = %b;
        __global__ void __launch_bounds__(N) k(int* x) {
          __shared__ int s[N];
          for (int o = N; o > 0; o /= 2) *x += __shfl_xor_sync(F(N), s[threadIdx.x / warpSize], o, A);
        }
        void run(int* x) { k<<<1, N, A>>>(x); }
        """
        % (data, data)
    )


def interpreter(data: bytes) -> None:
    """The bytes as the body of a launched kernel and of its launcher, both of which are run."""
    whole_audit(
        b"""
        struct S { int a; float b[4]; __device__ int f(int i) { return a + i; } };
        template <int N, class T> __device__ T g(T v) { return __shfl_down(v, N); }
        __global__ void k(float* x, int* p, int n) {
          __shared__ float s[64]; int t = threadIdx.x; float v = x[t]; S o{};
          %b;
          x[t / warpSize] = g<16>(v);
        }
        void run(float* x, int* p, int n) { int t = 256; float v = 1, s[64]; S o{}; %b; k<<<n, t>>>(x, p, n); }
        """
        % (data, data)
    )


def build_file(name: str) -> Callable[[bytes], None]:
    class OneScript(Tree):
        content: bytes = b""

        def read(self, path: str) -> bytes:
            return self.content

    def run(data: bytes) -> None:
        sources = ["a.cu", "ops.cu", "src/b.hip"]
        build = read_build(OneScript(root=Path(__file__), sources=sources, build_files=[name], content=data))
        assert build.not_built.keys() <= set(sources)
        assert all(use.path == name and use.line >= 1 for use in build.uses)
        msgspec.msgpack.encode(build)

    return run


TARGETS = {
    "pre-pass": Target(pre_pass, C_WORDS, "cuda"),
    "conditions": Target(conditions, EXPRESSION_WORDS, ""),
    "constants": Target(constants, EXPRESSION_WORDS, ""),
    "interpreter": Target(interpreter, STATEMENT_WORDS, ""),
    "ptx": Target(ptx, PTX_WORDS, "cuda"),
    "cmake": Target(build_file("CMakeLists.txt"), CMAKE_WORDS, "cmake"),
    "make": Target(build_file("Makefile"), MAKE_WORDS, "make"),
    "setup.py": Target(build_file("setup.py"), PYTHON_WORDS, "python"),
    "python": Target(partial(whole_audit, name="a.py"), PYTHON_WORDS + GPU_PYTHON_WORDS, "python"),
    "audit": Target(whole_audit, C_WORDS, "cuda"),
}
