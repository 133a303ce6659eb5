import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from harken import HarkenError, load
from harken.export import c_library
from harken.export.bundle import c_name
from harken.frontend import FrontEndSettings
from harken.link.messages import Detection, parse
from harken.link.wire import Deframer
from harken.model.info import Source
from harken.toolchain.compilers import compiler_path, flag_table, gcc_for, packaged_program
from tests.tones import HIGH, LOW, scene, tone_model

HERE = Path(__file__).parent
AWKWARD = ['"quoted" \\ */ /* ??/ %s', "日本語\né"]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
CORES = flag_table()["cores"] | {
    "cortex-m3": {
        "zig": ["--target=thumb-freestanding-eabi", "-mcpu=cortex_m3"],
        "gcc": ["-mthumb", "-mcpu=cortex-m3"],
    }
}
TWO = scene(3, (0.5, LOW), (2, HIGH))


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()[-3000:]
    return result.stdout.decode()


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    c_library.export(load("commands", gate=True), folder, "commands", monitor=True)
    (folder / "user.cpp").write_text(
        '#include "commands.h"\n#include "harken_link.h"\nHARKEN_LINK_MODEL(commands)\n'
        "const void *use() { return &commands_link_model; }\n"
    )
    return folder


@pytest.mark.parametrize("compiler", ["gcc", "zig"])
@pytest.mark.parametrize("core", CORES)
def test_it_compiles_cleanly_and_needs_no_allocator(commands, tmp_path, tool, core, compiler):
    if compiler == "gcc":
        tool(gcc_for(core))
    program = compiler_path("rv32" if core == "rv32" else "cortex-m4", compiler)
    start = [program, *(["cc"] if compiler == "zig" else []), *CORES[core][compiler], *WARNINGS]
    start += ["-Os", "-ffreestanding", "-fno-stack-protector", "-c", f"-I{commands / 'src'}"]
    run(*start, "-std=c++11", "-fno-exceptions", commands / "user.cpp", cwd=tmp_path)
    for unit in commands.rglob("*.c"):
        run(*start, "-std=c99", unit, cwd=tmp_path)
    needed = set()
    for path in tmp_path.glob("*.o"):
        with path.open("rb") as file:
            symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
            needed |= {each.name for each in symbols if each["st_shndx"] == "SHN_UNDEF"}
    assert "commands_feed" in needed
    outside = {name for name in needed if not name.startswith(("commands_", "__"))}
    assert outside <= {"", "memcpy", "memset"}


def test_two_models_link_side_by_side_through_cmake(tmp_path, tool):
    tool("cc")
    first = tone_model(AWKWARD)
    c_library.export(first, tmp_path / "first", "first", monitor=True)
    c_library.export(tone_model(["second"], [HIGH]), tmp_path / "second", "second", monitor=True)
    shutil.copy(HERE / "two_models.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(user C)\n"
        "add_subdirectory(first)\nadd_subdirectory(second)\n"
        "add_executable(user two_models.c first/examples/i2s_dma.c)\n"
        "target_link_libraries(user harken::first harken::second)\n"
    )
    cmake = packaged_program("cmake", "data/bin", "cmake")
    run(cmake, "-S", tmp_path, "-B", tmp_path / "build")
    run(cmake, "--build", tmp_path / "build")
    low, high = (round(event.time * 16000) for event in first.detect(TWO))
    assert run(tmp_path / "build" / "user", input=TWO.tobytes()) == (
        f"{low} {AWKWARD[0]}\n{high} {AWKWARD[1]}\n{high} second\n"
    )


@pytest.mark.parametrize("stale", ["m.c", "m_network.c", "m_network.h", "m_frontend.c"])
def test_old_and_new_files_do_not_compile_together(tmp_path, tool, stale):
    c_library.export(tone_model(hertz=(HIGH, LOW)), tmp_path / "old", "m")
    c_library.export(tone_model(), tmp_path / "new", "m")
    command = [tool("cc"), "-fsyntax-only", *tmp_path.glob("new/src/*.c")]
    run(*command)
    shutil.copy(tmp_path / "old/src" / stale, tmp_path / "new/src")
    assert b"exports are mixed" in subprocess.run(command, capture_output=True).stderr


def heard_by_export(tool, folder, samples, start=0):
    """The lines "sample label" of the export "m", whose counters start `start` short of 2^32."""
    shutil.copy(HERE / "one_model.c", folder)
    units = [folder / "one_model.c", *folder.glob("src/*.c")]
    run(
        tool("cc"), *WARNINGS, f"-I{folder / 'src'}", f"-DSTART={start}", *units, "-o", folder / "a"
    )
    return run(folder / "a", input=samples.tobytes()).splitlines()


def as_lines(events):
    return [f"{round(event.time * 16000)} {event.label}" for event in events]


def test_other_labels_bands_and_window_need_no_edit_of_the_program(tmp_path, tool):
    other = tone_model(["only"], [HIGH], FrontEndSettings(window=256, step=128, bands=24))
    for model in tone_model(), other:
        c_library.export(model, tmp_path, "m")
        assert heard_by_export(tool, tmp_path, TWO) == as_lines(model.detect(TWO)) != []


def test_it_hears_across_the_wrap_of_32_bits(tmp_path, tool):
    model = replace(tone_model(["low"], [LOW]), then=tone_model(["high"], [HIGH]), gate=True)
    c_library.export(model, tmp_path, "m")
    heard = heard_by_export(tool, tmp_path, TWO, start=20_000)
    assert heard == as_lines(model.detect(TWO))
    assert len(heard) == 2


def test_exporting_again_replaces_only_the_export(tmp_path):
    c_library.export(tone_model(), tmp_path, "m", monitor=True)
    (tmp_path / "src" / "mine.c").touch()
    c_library.export(tone_model(["only"], [LOW]), tmp_path, "m")
    names = {path.name for path in tmp_path.glob("src/*.c")}
    assert names == {"mine.c", "m.c", "m_frontend.c", "m_network.c"}
    assert '"only"' in (tmp_path / "src/m.c").read_text()


def test_neither_another_model_nor_an_edit_is_overwritten(tmp_path):
    c_library.export(tone_model(), tmp_path, "m")
    with pytest.raises(HarkenError, match="holds the export m"):
        c_library.export(tone_model(), tmp_path, "other")
    (tmp_path / "examples/i2s_dma.c").write_text("mine")
    with pytest.raises(HarkenError, match=r"i2s_dma\.c has changes"):
        c_library.export(tone_model(), tmp_path, "m")
    assert (tmp_path / "examples/i2s_dma.c").read_text() == "mine"


def test_a_source_that_forbids_sale_is_flagged(tmp_path):
    model = tone_model()
    model.info.sources.append(Source("a <b>voice", "CC BY-NC", False))
    c_library.export(model, tmp_path, "m")
    assert "a &lt;b&gt;voice | CC BY-NC | **not allowed" in (tmp_path / "ORIGINS.md").read_text()


@pytest.mark.parametrize("kind", ["c", "tflm", "arduino", "esphome"])
def test_every_format_lists_the_voices_and_their_licences(cli, tmp_path, kind):
    assert cli("export", "alexa", "--format", kind, "-o", tmp_path).exit_code == 0
    for archive in list(tmp_path.glob("*.zip")):
        shutil.unpack_archive(archive, tmp_path)
    [origins] = tmp_path.rglob("ORIGINS.md")
    assert "Kokoro-82M v1.0 voices | Apache-2.0" in origins.read_text()


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("Hé Marvin!", "he_marvin"),
        ("8 words", "model_8_words"),
        ("你好", "model"),
        ("off", "my_off"),
    ],
)
def test_any_model_name_makes_a_c_name(model, name):
    assert c_name(model, None) == name


def test_a_bare_network_exports_alone(cli, tones, tmp_path, tool):
    assert cli("export", tones / "model.tflite", "-o", tmp_path / "c", "--name", "n").exit_code == 0
    (unit,) = tmp_path.glob("c/src/*.c")
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "n_network.h"\nint main(void) { printf("%a %d", '
        "(double)N_NETWORK_OUTPUT_SCALE, N_NETWORK_OUTPUT_ZERO_POINT); }\n"
    )
    run(tool("cc"), *WARNINGS, f"-I{unit.parent}", unit, tmp_path / "main.c", "-o", tmp_path / "a")
    assert unit.name == "n_network.c"
    assert subprocess.check_output(tmp_path / "a") == b"0x1p-8 -128"


def test_the_tflm_array_is_the_aligned_file(cli, tones, tmp_path, tool):
    assert cli("export", tones, "--format", "tflm", "-o", tmp_path / "out").exit_code == 0
    (tmp_path / "dump.c").write_text(
        '#include <stdio.h>\n#include "tones_frontend.h"\n#include "tones_tflite.h"\n'
        "int main(void) { fwrite(tones_tflite, 1, sizeof tones_tflite, stdout);"
        " return (uintptr_t)tones_tflite % 16; }\n"
    )
    units = tmp_path.rglob("*.c")
    run(tool("cc"), *WARNINGS, "-Iout/src", *units, "-o", "dump", cwd=tmp_path)
    dump = subprocess.run([tmp_path / "dump"], capture_output=True, check=True)
    assert dump.stdout == (tones / "model.tflite").read_bytes()


@pytest.mark.parametrize("core", ["ARDUINO_ARCH_MBED", "USE_TINYUSB"])
def test_the_arduino_example_speaks_the_protocol(cli, tones, tmp_path, tool, core):
    assert cli("export", tones, "--format", "arduino", "-o", tmp_path).exit_code == 0
    zipfile.ZipFile(tmp_path / "tones.zip").extractall(tmp_path)
    library = tmp_path / "tones"
    assert "name=tones\n" in (library / "library.properties").read_text()
    for header in ("PDM.h", "Adafruit_TinyUSB.h", "USB/PluggableUSBSerial.h"):
        (tmp_path / header).parent.mkdir(exist_ok=True)
        (tmp_path / header).touch()
    run(tool("cc"), "-c", "-Os", "-funsigned-char", *library.glob("src/*.c"), cwd=tmp_path)
    includes = ["-I.", f"-I{library / 'src'}", f"-I{library / 'examples/Listen'}"]
    objects = tmp_path.glob("*.o")
    run(tool("c++"), f"-D{core}", *includes, HERE / "arduino_core.cpp", *objects, cwd=tmp_path)
    sent = subprocess.run([tmp_path / "a.out"], input=TWO.tobytes(), capture_output=True).stdout
    messages = map(parse, Deframer().feed(sent))
    samples = [message.clock for message in messages if isinstance(message, Detection)]
    assert samples == [round(event.time * 16000) for event in load(tones).detect(TWO)]


def test_a_network_that_pads_in_time_can_hop(cli, peer_models, tmp_path):
    command = "export", peer_models / "mlperf_ds_cnn.tflite", "-o", tmp_path, "--name", "n"
    assert "--hop N" in cli(*command).stderr
    assert "cannot reuse much" in (tmp_path / "README.md").read_text()
    assert "--hop N" not in cli(*command, "--hop", 10).stderr
    assert "STEP_FRAMES 10\n" in (tmp_path / "src/n_network.h").read_text()
