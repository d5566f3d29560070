"""Fixes that follow from one finding alone."""

from collections.abc import Callable, Iterable, Iterator

from wavescope.fixes.fix import Fix, Need, Part, Replacement, Request
from wavescope.fixes.local import definitions, implicit_conversions, intrinsics, keywords, mangled_names, pass_tests
from wavescope.model import Finding

_MENDERS: dict[str, Callable[[Request, Finding], Iterable[Part]]] = {
    "arch/code-compiled-out": pass_tests.device_test,
    "arch/cooperative-groups": intrinsics.group_algorithms,
    "arch/dependent-name": keywords.dependent_name,
    "arch/device-attribute-lost": pass_tests.compiler_test,
    "arch/device-call-on-host": intrinsics.host_math,
    "arch/duplicate-overload": definitions.duplicate,
    "arch/host-call-on-device": pass_tests.device_test,
    "arch/host-path-on-device": pass_tests.device_test,
    "arch/missing-intrinsic": intrinsics.missing_name,
    "arch/missing-overload": intrinsics.missing_overload,
    "arch/mixed-minimum": implicit_conversions.mixed_minimum,
    "arch/narrowing": implicit_conversions.narrowing,
    "arch/nvcc-attribute": intrinsics.missing_name,
    "arch/register-keyword": keywords.register,
    "arch/runtime-array": implicit_conversions.runtime_array,
    "arch/skipped-initializer": keywords.case_scope,
    "arch/space-mismatch": definitions.execution_spaces,
    "arch/spaced-launch": keywords.launch_brackets,
    "arch/stray-unroll": keywords.stray_unroll,
    "arch/unsupported-branch": pass_tests.device_test,
    "arch/vector-initializer": implicit_conversions.vector_initializer,
    "arch/vector-operator": definitions.vector_operator,
    "arch/vector-tag": keywords.vector_tag,
    "library/left-by-hipify": mangled_names.left_by_hipify,
    "library/merged-types": definitions.duplicate,
    "library/missing-include": mangled_names.missing_include,
    "library/signature-differs": implicit_conversions.signature,
}


def local_fixes(request: Request, taken: set[str]) -> Iterator[Fix]:
    """`taken` holds the fingerprints of the findings that other fixes are for."""
    for finding in request.open(*_MENDERS):
        parts = [] if finding.fingerprint in taken else list(_MENDERS[finding.rule](request, finding))
        replacements = list(dict.fromkeys(each for each in parts if isinstance(each, Replacement)))
        needs = [each for each in parts if isinstance(each, Need)]
        if replacements or needs:
            yield Fix(findings=[finding], replacements=replacements, needs=needs)
        for reason in [each for each in parts if isinstance(each, str)][:1]:
            yield Fix(findings=[finding], obstacle=reason)
