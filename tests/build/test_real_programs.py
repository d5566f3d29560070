"""The macros that each file gets, compared with the command lines that CMake and make really write."""

import json
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import write_tree
from wavescope.discover import discover, read_build
from wavescope.discover.build.command_lines import ungrouped

needs_cmake = pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("make")), reason="needs CMake")
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


@pytest.fixture(autouse=True)
def failures_are_raised(monkeypatch):
    monkeypatch.setenv("WAVESCOPE_DEBUG", "1")


def defined_by(command):
    """Only those of one letter: CMake adds some of its own."""
    macros = {}
    for argument in shlex.split(command, comments=True):
        name, equals, value = argument[2:].partition("=")
        if argument.startswith("-D") and len(name) == 1:
            macros[name] = value if equals else "1"
        elif argument.startswith("-U"):
            macros.pop(name, None)
    return macros


def read(folder):
    """What is certain; a macro in doubt is there as `?`."""
    build = read_build(discover(folder))
    assert not build.unread
    return {
        path: {name: value for name, value in each.certain.items() if value is not None}
        | dict.fromkeys(each.doubtful, "?")
        for path, each in ungrouped(build.nvidia).items()
    }


def configured(folder, *options):
    command = ["cmake", "-S", folder / "tree", "-B", folder / "out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    entries = json.loads((folder / "out/compile_commands.json").read_text())
    return {Path(each["file"]).relative_to(folder / "tree").as_posix(): defined_by(each["command"]) for each in entries}


# `@` stands for the case's name. Each has the targets @a, @b and, in a folder below, @c.
TARGETS = "add_library(@a a.cpp)\nadd_library(@b b.cpp)\n"
BELOW = "add_subdirectory(sub)\n"
CMAKE_CASES = [
    f"{TARGETS}target_compile_definitions(@a PRIVATE A PUBLIC B=2 INTERFACE C)\ntarget_link_libraries(@b @a)\n{BELOW}",
    f"{TARGETS}{BELOW}add_definitions(-DA)\nadd_compile_options(-DB)",
    f"add_definitions(-DA -DB)\n{BELOW}remove_definitions(-DA)\n{TARGETS}",
    f"function(f)\nadd_compile_definitions(A)\nset(CMAKE_CXX_FLAGS -DB)\nendfunction()\nf()\n{TARGETS}{BELOW}",
    f'set(CMAKE_CXX_FLAGS -DA)\n{TARGETS}{BELOW}set(CMAKE_CXX_FLAGS "-DB")\nset(CMAKE_C_FLAGS -DC)',
    f"set(CMAKE_BUILD_TYPE Debug)\nset(CMAKE_CXX_FLAGS_DEBUG -DA)\nset(CMAKE_CXX_FLAGS_RELEASE -DB)\n{TARGETS}{BELOW}",
    f"add_library(@i INTERFACE)\nadd_library(@::i ALIAS @i)\ntarget_compile_definitions(@i INTERFACE A)\n{TARGETS}"
    f"{BELOW}target_link_libraries(@a PRIVATE @::i)\ntarget_link_libraries(@b PUBLIC @a)",
    f'{TARGETS}{BELOW}set_source_files_properties(a.cpp sub/c.cpp PROPERTIES COMPILE_DEFINITIONS "A;B=3")',
    *(
        f"{setting}\nif({test})\nadd_definitions(-DA)\nendif()\n{TARGETS}{BELOW}"
        for setting, test in [
            ("", "DEFINED MSVC"),
            ("", "NOT DEFINED WIN32"),
            ("set(X 1)\nunset(X)", "DEFINED X"),
            ("set(X 1)\nset(X)", "DEFINED X"),
            ("set(X 0)\nblock()\nset(X 1)\nendblock()", "X"),
            ("set(X 0)\nblock(PROPAGATE X)\nset(X 1)\nendblock()", "X"),
            (
                "set(X 0)\nmacro(m)\nreturn()\nendmacro()\nfunction(f)\nm()\nset(X 1 PARENT_SCOPE)\nendfunction()\nf()",
                "X",
            ),
            ('set(X "")', "DEFINED X"),
            ("set(X 1)\nfunction(f)\nunset(X)\nendfunction()\nf()", "X"),
            ("set(X 1)\nfunction(f)\nunset(X PARENT_SCOPE)\nendfunction()\nf()", "DEFINED X"),
            ('option(@X "" ON)\nset(@X OFF)\nunset(@X)', "@X"),
            ('option(@X "" ON)\nunset(@X CACHE)', "@X"),
        ]
    ),
]


def random_cmake(seed):
    chance = random.Random(seed)

    def command(targets):
        macro = chance.choice("ABC")
        value, flag = chance.choice([macro, f"{macro}=7"]), chance.choice(["-D", "-D", "-U"]) + macro
        if value != macro:  # CMake sorts definitions, and a compiler warns of two values for one name
            value = value.translate(str.maketrans("ABC", "DEF"))
        choices = [
            f"add_definitions(-D{value})",
            f"remove_definitions(-D{value})",
            f"add_compile_definitions({value})",
            f"add_compile_options({flag})",
            f'string(APPEND CMAKE_CXX_FLAGS " {flag}")',
            f"set(CMAKE_CXX_FLAGS {flag})",
            f"set_property(DIRECTORY {chance.choice(['', 'APPEND'])} PROPERTY COMPILE_DEFINITIONS {value})",
            f"set_property(SOURCE a.cpp {chance.choice(['', 'APPEND'])} PROPERTY COMPILE_OPTIONS {flag})",
        ]
        for target in targets:
            scope = chance.choice(["PRIVATE", "PUBLIC", "INTERFACE"])
            choices += [
                f"target_compile_definitions(@{target} {scope} {value})",
                f"target_compile_options(@{target} {scope} {flag})",
                f"set_target_properties(@{target} PROPERTIES COMPILE_DEFINITIONS {value})",
                *(f"target_link_libraries(@{target} {scope} @{other})" for other in "abc" if other > target),
            ]
        return chance.choice(choices) + "\n"

    steps = [("", ""), ("add_library(@a a.cpp)\n", "a"), (BELOW, "ac"), ("add_library(@b b.cpp)\n", "abc")]
    return "".join(step + "".join(command(targets) for _ in range(4)) for step, targets in steps)


@needs_cmake
def test_cmake_scopes(tmp_path):
    cases = {f"t{n}": text for n, text in enumerate([*CMAKE_CASES, *map(random_cmake, range(40))])}
    files = {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.25)\nproject(p CXX)\n"}
    for name, text in cases.items():
        files["CMakeLists.txt"] += f"add_subdirectory({name})\n"
        files[f"{name}/CMakeLists.txt"] = text.replace("@", name)
        files[f"{name}/sub/CMakeLists.txt"] = f"add_library({name}c c.cpp)"
        files |= {f"{name}/{source}": "" for source in ("a.cpp", "b.cpp", "sub/c.cpp", "sub/unused.cu")}
    write_tree(tmp_path / "tree", files)
    real, found = configured(tmp_path, "-DCMAKE_CXX_COMPILER_FORCED=ON"), read(tmp_path / "tree")
    assert len(real) == 3 * len(cases)
    for path, macros in real.items():
        assert found[path] == macros, f"{path}\n{cases[path.partition('/')[0]]}"


@needs_cmake
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_cmake_languages(tmp_path):
    script = """
        cmake_minimum_required(VERSION 3.21)
        project(p CXX CUDA)
        set(CMAKE_CXX_FLAGS -DA)
        set(CMAKE_CUDA_FLAGS -DB)
        add_library(x a.cu b.cpp c.cpp)
        set_source_files_properties(c.cpp PROPERTIES LANGUAGE CUDA)
        target_compile_definitions(x PRIVATE $<$<COMPILE_LANGUAGE:CXX>:C>)
        target_compile_options(x PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-DD;-DE=2>")"""
    write_tree(tmp_path / "tree", {"CMakeLists.txt": script, "a.cu": "", "b.cpp": "", "c.cpp": ""})
    options = ["-DCMAKE_CXX_COMPILER_FORCED=ON", "-DCMAKE_CUDA_COMPILER_FORCED=ON", "-DCMAKE_CUDA_ARCHITECTURES=80"]
    assert read(tmp_path / "tree") == configured(tmp_path, *options)


PATTERN = "app: a.o b.o\n\tnvcc -DZ $^ -o $@\n%.o: %.cu\n\tnvcc $(F) -c $< -o $@\n"
MAKE_CASES = [
    f"F :=\nM = A\nF += -D$(M)\nM = B\n{PATTERN}",
    f"F =\nM = A\nF += -D$(M)\nM = B\n{PATTERN}",
    f"F :=\nF ?= -DA\n{PATTERN}",
    f"F = -DA\nundefine F\nF ?= -DB\n{PATTERN}",
    f"F = -DA\n{PATTERN}a.o: F += -DB\nb.o: F = -DC\n",
    f"{PATTERN}app: F = -DA\n",
    f"F = -DA\n{PATTERN}b.o: b.cu\n\tnvcc -DB -c $<\n",
    f"F = -DA\ndefine F +=\n-DB\nendef\n$(eval F += -UA)\n{PATTERN}",
    f"F = -DA -DB\nF := $(filter-out -DA,$(F))\n{PATTERN}",
    f"override F = -DA\nF = -DB\noverride F += -DC\n{PATTERN}",
    "all:\n\tnvcc -DA -c a.cu b.cu # -DB\n",
    "O = a.o b.o\nall: $(O)\n$(O): %.o: %.cu\n\tnvcc -DA -c $<\n",
    "all: a.o b.o\n.SUFFIXES: .cu\n.cu.o:\n\tnvcc -DA=2 -c $<\n",
    "all:\n\tnvcc -DA -c a.cu && nvcc -DB -c b.cu\n",
    "all:\n\tnvcc -DA -c a.cu; nvcc -DB -c b.cu\n",
]


def random_makefile(seed):
    chance = random.Random(seed)

    def line():
        name = chance.choice("FFG")
        words = [f"-D{chance.choice('ABC')}", f"-U{chance.choice('ABC')}", "-D$(M)", "", *["$(G)"] * (name == "F") * 2]
        assignment = f"{name} {chance.choice(['=', ':=', '+=', '+=', '?='])} {chance.choice(words)}"
        return chance.choice([*[assignment] * 5, f"M = {chance.choice('DE')}", f"undefine {name}"]) + "\n"

    return "M = D\nG =\n" + "".join(line() for _ in range(8)) + PATTERN


@needs_make
@pytest.mark.parametrize("script", [*MAKE_CASES, *map(random_makefile, range(60))], ids=lambda _: "")
def test_make_scopes(tmp_path, script):
    write_tree(tmp_path, {"Makefile": script, "a.cu": "", "b.cu": ""})
    printed = subprocess.run(["make", "-n"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    commands = printed.replace("&&", "\n").replace(";", "\n").splitlines()
    real = {name: defined_by(each) for name in ("a.cu", "b.cu") for each in commands if name in each}
    assert read(tmp_path) == real, script
