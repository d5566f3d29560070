import pytest

from support import write_tree
from wavescope.discover import discover, read_build
from wavescope.facts.collection import collect_facts
from wavescope.knowledge.targets import all_targets
from wavescope.program import Program, View
from wavescope.program.typing import Typing
from wavescope.runtime.cache import Cache
from wavescope.settings import Settings
from wavescope.syntax import ir

PRELUDE = """
typedef struct { float3 position; } Body;
struct Base { half2* pairs; };
struct Derived : Base { union { uint64_t bits; float halves[2]; }; __device__ short get() { return 1; } };
template <typename E> struct Box { using Item = E; E items[4]; };
template <typename E> __device__ E first(const E* p) { return *p; }
__device__ int pick(int) { return 0; }
__device__ double pick(float) { return 0; }
using real = double;
#define INDEX uint32_t
__constant__ long limit;
"""


def types_of_last_statement(folder, body, after=""):
    source = (
        f"{PRELUDE}template <typename T> __device__ void f(T* t, int n, Derived& d, Body* b) {{ {body}; }}\n{after}"
    )
    write_tree(folder, {"a.cu": source})
    tree, target = discover(folder, (), ()), all_targets()[0]
    facts = collect_facts(tree, [], defines=[], cache=Cache(None), jobs=1, every_file=False, progress=lambda *_: None)
    program = Program(facts, read_build(tree), Settings(targets=(target,), rocm=(7, 2)))
    typing = Typing(program)
    scope = typing.scopes.function(program.nodes["a.cu::f"], View(target, True))
    found = typing.instances(typing.type_of(scope.all(ir.Block)[0].body[-1], scope))
    return {each and each.name + each.levels for each in found}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("n + threadIdx.x", "unsigned int"),
        ("limit + 1u", "long"),
        ("0xffffffff", "unsigned int"),
        ("4294967295", "long"),
        ("n * .5f", "float"),
        ("b[n].position * 2.f", "float3"),
        ("&b->position.y", "float*"),
        ("d.pairs + 1", "half2*"),
        ("~d.bits", "unsigned long"),
        ("d.get()", "short"),
        ("Box<real> box; box.items[0]", "double"),
        ("Box<INDEX>::Item item; item", "unsigned int"),
        ("auto* p = (int64_t*)t; first(p)", "long"),
        ("pick(1.f)", "double"),
        ("{ float n; } n", "int"),
        ("float limit; limit", "float"),
        ("auto x = x; x", None),
        ("unknown(n) + 1", None),
    ],
)
def test_type(tmp_path, body, expected):
    assert types_of_last_statement(tmp_path, body) == {expected}


def test_a_template_parameter_has_the_types_of_its_uses(tmp_path):
    uses = """
        template <typename U> __device__ void relay(U* u) { f(u, 0, {}, 0); }
        #define BOTH(call) { using S = half; call; } { using S = float; call; }
        __global__ void k(char* c) { relay(c); BOTH(f<S>(0, 0, {}, 0)); }
        template __device__ void f<real>(real*, int, Derived&, Body*);"""
    assert types_of_last_statement(tmp_path, "t + 1", uses) == {"char*", "half*", "float*", "double*"}
