"""Bounds on the work that one file may cause. docs/limits.md says what happens past each."""

MAX_FILE_BYTES = 64 << 20
MAX_PARSED_BYTES = 8 << 20  # of code left once comments and tables are masked
MAX_FUNCTION_BYTES = 96 << 10
MAX_BRACKET_DEPTH = 1000
MAX_PARSE_SECONDS = 30
MAX_FILE_SECONDS = 120
MAX_MACRO_DEPTH = 64
MAX_EXPANDED_TOKENS = 200_000  # per function
MAX_CALL_DEPTH = 48
MAX_RUN_STEPS = 80_000  # of the interpreter, in one run of a kernel
MAX_LAUNCHER_STEPS = 250_000  # in one run of a launcher
MAX_KERNEL_STEPS = 250_000  # in all runs of one kernel from one file
MAX_EMULATED_THREADS = 4096
MAX_CALLER_LEVELS = 6  # above a launcher
MAX_CACHE_BYTES = 1 << 30  # of the whole cache
MAX_BUILD_FILE_BYTES = 2 << 20
MAX_BUILD_STEPS = 500_000  # commands and words, per reading of a project's build files
MAX_FIX_ROUNDS = 6  # of patching and auditing again
