import re
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harken import load
from harken.errors import HarkenError
from harken.evaluation.probe import probe_sources
from harken.targets import COMPILERS, TARGETS
from harken.toolchain import BuildError, Program, ProgramError, build
from harken.toolchain.compilers import bare_metal_command


def sources(body, *, before="", state_size=4):
    text = f"""
        #include "harken_arch.h"
        #include "harken_program.h"
        {before}
        uint32_t harken_program_state_size(void) {{ return {state_size}; }}
        void harken_program_init(void *state) {{ *(uint32_t *)state = 0; }}
        uint32_t harken_program_run(void *state, const void *input, uint32_t size, void *output) {{
            (void)state, (void)input, (void)size, (void)output;
            {body}
        }}
    """
    return {"main.c": text}


def assembly(code):
    """A program whose run function is exactly `code` and a return."""
    start = sources("")["main.c"].split("uint32_t harken_program_run")[0]
    function = [".syntax unified", ".text", ".global harken_program_run", ".thumb_func"]
    function += ["harken_program_run:", *code.split(";"), "movs r0, #0", "bx lr"]
    return {"main.c": start + '__asm__("' + "\\n".join(function) + '");\n'}


RUNNING_SUM = sources("""
    for (uint32_t i = 0; i < size; i++)
        *(uint32_t *)state += ((const uint8_t *)input)[i];
    harken_memcpy((char *)output + 4, input, size);
    harken_store32(output, *(int32_t *)state);
    return 4 + size;
""")


@pytest.fixture
def program(tool, needs):
    def make(sources, target="host", compiler="zig", **options):
        needs(target, compiler)
        if options.get("sanitize"):
            tool("cc")
        return Program(sources, target, compiler, **options)

    return make


def check_running_sum(program):
    large = np.arange(100_000).astype(np.uint8)
    with program.start() as first, program.start() as second:
        assert first.run(b"\1\2\3", 7) == b"\6\0\0\0\1\2\3"
        assert first.run(b"", 4) == b"\6\0\0\0"
        assert first.run(large[1::2], 50_004)[4:] == large[1::2].tobytes()
        assert second.run(np.array([[256, 4]], np.int16), 99) == b"\5\0\0\0\0\1\4\0"
    assert program.state_size == 4


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("target", TARGETS)
def test_state_persists_within_a_session_only(program, target, compiler):
    check_running_sum(program(RUNNING_SUM, target, compiler))


def test_sanitized_program_gives_the_same(program):
    check_running_sum(program(RUNNING_SUM, sanitize=True))


def test_host_sessions_run_side_by_side():
    program = Program(RUNNING_SUM)

    def total(value):
        with program.start() as session:
            return [session.run(bytes([value]) * 1000, 1004) for _ in range(50)][-1][:4]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, range(8))) == [struct.pack("I", 50_000 * n) for n in range(8)]


@pytest.mark.parametrize(
    ("body", "report"),
    [
        ("((char *)state)[size] = 1; return 0;", "heap-buffer-overflow"),
        ("((char *)output)[size] = 1; return 0;", "heap-buffer-overflow"),
        ("return ((const uint8_t *)input)[size];", "heap-buffer-overflow"),
        ("return (int)size * 0x40000000 / 3 > 1;", "signed integer overflow"),
    ],
)
def test_sanitizers_see_one_step_too_far(program, body, report):
    with (
        program(sources(body), sanitize=True).start() as session,
        pytest.raises(ProgramError, match=report),
    ):
        session.run(b"1234", 4)


@pytest.mark.parametrize("target", ["cortex-m0plus", "cortex-m4", "cortex-m55"])
@pytest.mark.parametrize("rounds", [1, 7, 100_003])
def test_instructions_are_counted_exactly(program, target, rounds):
    loop = assembly("ldr r0, [r1]; 1: nop; subs r0, #1; bne 1b")
    with program(loop, target).start() as session:
        for _ in range(3):
            session.run(struct.pack("I", rounds), 0)
    assert session.instructions == 3 * (3 * rounds + 3)


@pytest.mark.parametrize(
    ("target", "code", "cycles"),
    [
        ("cortex-m4", "ldr r0, [r1]; ldrb.w r2, [r1, #1]; adds r0, r2", 2 + 1 + 1),
        ("cortex-m4", "ldrd r0, r2, [r1]; str r0, [r3]; str.w r0, [r3, r2]", 3 + 1 + 2),
        ("cortex-m4", "push {r4-r8}; smlad r0, r1, r2, r3; pop {r4-r8}", 6 + 1 + 6),
        ("cortex-m4", "cmp r0, r0; bne 1f; beq 1f; nop; 1:", 1 + 1 + 3),
        ("cortex-m0plus", "ldr r0, [r1]; ldr r0, [r1]; str r0, [r3]; muls r0, r0", 2 + 2 + 2 + 1),
        ("cortex-m0plus", "ldm r1!, {r0, r2}; b 1f; nop; 1:", 3 + 2),
    ],
)
def test_cycles_follow_arms_timings(target, code, cycles):
    def measure(code):
        with Program(assembly(code), target).start() as session:
            session.run(bytes(8), 8)
        return session.cycles

    assert measure(code) - measure("") == cycles


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55", "rv32"])
def test_profile_adds_up_and_charges_helpers_to_their_callers(program, target):
    nested = sources(
        "layer_a(size); layer_b(size); return 0;",
        before="""
        HARKEN_NOINLINE void spin(uint32_t n) { for (volatile uint32_t i = 0; i < n; i++) {} }
        HARKEN_NOINLINE void layer_a(uint32_t n) { spin(n); }
        HARKEN_NOINLINE void layer_b(uint32_t n) { spin(3 * n); }
        """,
    )
    costs = {}
    for profile in (True, "^layer"):
        with program(nested, target).start(profile) as session:
            session.run(bytes(10_000), 0)
        costs[profile] = {name: cost.instructions for name, cost in session.functions.items()}
        assert sum(costs[profile].values()) == session.instructions
    assert costs[True]["spin"] > 0.99 * session.instructions
    assert costs["^layer"]["layer_b"] / costs["^layer"]["layer_a"] == pytest.approx(3, abs=0.01)
    assert max(session.blocks.values()) > 9_000


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_stack_is_measured(program, target):
    with program(assembly("sub sp, #500; str r0, [sp]; add sp, #500"), target).start() as session:
        session.run(b"", 0)
    assert session.stack == 500


def test_flash_and_ram_agree_with_the_link_map(program):
    tables = sources(
        "counts[size] += start[size]++; return table[size] + counts[0];",
        before="static const uint8_t table[5000] = {1}; static int counts[100], start[8] = {1};",
    )
    built = program(tables, "cortex-m4", "gcc")
    command = [*bare_metal_command("cortex-m4", "gcc"), "main.c", "-Wl,-T,program.ld,--print-map"]
    link_map = subprocess.check_output(
        [*command, "-Wl,-e,harken_program_run", "-o", "again.elf"], cwd=built.path.parent, text=True
    )
    rows = re.findall(r"^(\.\w+) +0x\w+ +(0x\w+)", link_map, re.MULTILINE)
    size = {section: int(digits, 16) for section, digits in rows}
    assert built.flash == size[".text"] + size[".rodata"] + size[".data"] > 5000
    assert built.image.static_ram == size[".data"] + size[".bss"] == 432


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ("cortex-m0plus", "adds r1, #1; ldr r0, [r1]"),
        ("cortex-m0plus", ".inst.n 0xFB20; .inst.n 0x0001"),  # SMLAD
        ("cortex-m4", "mov r0, pc; str r0, [r0]"),
        ("cortex-m55", "adds r1, #1; ldrd r0, r2, [r1]"),
        ("cortex-m55", "udf #0"),
    ],
)
def test_what_a_real_core_refuses_is_reported(program, target, code):
    with (
        program(assembly(code), target).start() as session,
        pytest.raises(ProgramError, match="faulted"),
    ):
        session.run(bytes(16), 0)


def test_warnings_are_errors():
    with pytest.raises(BuildError, match="unused variable"):
        Program(sources("int spare; return 0;"))


def test_cache_follows_the_runtime_headers_that_are_included(tmp_path, monkeypatch):
    (tmp_path / "runtime").mkdir()
    (tmp_path / "runtime" / "outer.h").write_text('#include "inner.h"\n')
    monkeypatch.setattr(build, "firmware_dir", lambda: tmp_path)

    def library(inner, unrelated):
        (tmp_path / "runtime" / "inner.h").write_text(f"int value = {inner};\n")
        (tmp_path / "runtime" / "unrelated.h").write_text(unrelated)
        return build.build_library({"main.c": '#include "outer.h"\n'})

    assert library(1, "a") == library(1, "b") != library(2, "b")


@pytest.mark.parametrize(
    ("triple", "magic"), [("aarch64-macos", b"\xcf\xfa\xed\xfe"), ("x86_64-windows-gnu", b"MZ")]
)
def test_host_library_cross_compiles(triple, magic):
    library = build.build_library(probe_sources(load("commands")), triple=triple).read_bytes()
    assert library.startswith(magic)
    assert b"harken_program_run" in library


def test_mistakes_name_the_cure(monkeypatch):
    with pytest.raises(HarkenError, match="choose from host"):
        Program(RUNNING_SUM, "z80")
    with pytest.raises(HarkenError, match="choose a target"):
        _ = Program(RUNNING_SUM).start().instructions
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HarkenError, match="arm-none-eabi-gcc is not on the PATH"):
        Program(RUNNING_SUM, "cortex-m4", "gcc")
