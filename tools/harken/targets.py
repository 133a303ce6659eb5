"""Where generated C can run, and what can compile it."""

CORES = ("cortex-m0plus", "cortex-m4", "cortex-m55", "rv32")
TARGETS = ("host", *CORES)
COMPILERS = ("zig", "gcc")
