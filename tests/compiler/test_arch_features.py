"""The table of missing features, against the compiler."""

import re

import pytest

from compiler.hipcc import HEADERS_ROCM, compile_hip, hipify
from wavescope.knowledge.features import feature_table
from wavescope.knowledge.targets import all_targets, within_releases

pytestmark = pytest.mark.usefixtures("hip_compiler")

PRELUDE = "#include <hip/hip_fp16.h>\n#include <hip/hip_cooperative_groups.h>\nusing namespace cooperative_groups;\n"
TABLE = feature_table()
# Those of the runtime are for the host, and are among the snippets.
ON_DEVICE = [each for each in TABLE.overload if not each.calls[0].startswith("cuda")]
OVERLOADS = [each for each in ON_DEVICE if within_releases(HEADERS_ROCM, before=each.before)]


def errors_by_statement(statements, target="gfx942"):
    source = PRELUDE + "".join(f"__device__ void f{n}() {{ {each}; }}\n" for n, each in enumerate(statements))
    errors = compile_hip(hipify(source), target, ["-ferror-limit=0", "-fno-spell-checking"]).errors
    found = dict.fromkeys(statements, "")
    for error in errors:
        if place := re.match(r"<stdin>:(\d+)", error):
            found[statements[int(place[1]) - PRELUDE.count("\n") - 1]] += error
    return found


def test_missing_functions_are_undeclared():
    features = [feature for feature in TABLE.feature if feature.rule != "arch/texture"]
    calls = [f"{name}()" for feature in features for name in feature.calls + feature.group_names]
    methods = {name for feature in features if not feature.hardware for name in feature.group_methods}
    calls += [f"this_grid().{name}()" for name in sorted(methods)]
    errors = errors_by_statement(calls)
    assert [call for call in calls if not re.search("undeclared identifier|no member named", errors[call])] == []


@pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.id)
def test_textures_build_where_the_table_says(target):
    feature = next(feature for feature in TABLE.feature if "tex2D" in feature.calls)
    [error] = errors_by_statement(["tex2D<float>(hipTextureObject_t(), 0, 0)"], target.id).values()
    assert bool(error) == feature.is_missing(target, HEADERS_ROCM)


@pytest.mark.parametrize("overload", OVERLOADS, ids=lambda overload: f"{overload.calls[0]}-{overload.types[0]}")
def test_overloads(overload):
    forms = dict.fromkeys(("atomicAdd", "atomicAnd", "atomicOr", "atomicXor"), "(&v, v)")
    forms |= {"__hmax2": "(v, v)", "__hmin2": "(v, v)", "__ffsll": "(v)"}
    types = [each for each in overload.types if not each.startswith("bfloat")] + ["float"] * overload.only
    calls = {f"{each} v; {name}{forms.get(name, '(&v)')}": each for name in overload.calls for each in types}
    failing = {call for call, error in errors_by_statement(list(calls)).items() if error}
    assert failing == {call for call, each in calls.items() if (each in overload.types) != overload.only}


def test_hip_has_the_functions_that_projects_define():
    provided = (each for each in TABLE.provided if within_releases(HEADERS_ROCM, each.since))
    heads = [f"{name}({each})" for entry in provided for name in entry.calls for each in entry.signatures()]
    heads = [head for head in heads if "template" not in head]
    # A second function that differs in its result alone is an error.
    source = PRELUDE + "".join(f"__device__ char* {head};\n" for head in ["not_in_hip(int)", *heads])
    errors = compile_hip(source, "gfx942", ["-ferror-limit=0"]).errors
    refused = {int(place[1]) - PRELUDE.count("\n") for error in errors if (place := re.match(r"<stdin>:(\d+)", error))}
    assert refused == set(range(2, len(heads) + 2))
