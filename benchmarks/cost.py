"""Harken's cost on each core beside TFLite Micro's, and its speed on this computer.

python -m benchmarks.cost MODELS [--speech FOLDER]

MODELS holds the peers' files: alexa.json, alexa.tflite, micro_speech.tflite and so on.
"""

import contextlib
import io
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

import harken
from harken import audio, bench, cli
from harken.frontend import MICRO
from harken.pipeline.loading import shipped_models
from harken.targets import COMPILERS

CORES = ("cortex-m4", "cortex-m0plus", "cortex-m55")

# Recorded in January 2027: TFLite Micro 90b983c2 with CMSIS-NN 99f736a6, built by Arm GCC 12.2
# with the best of -O2 and -O3, counted in QEMU 7.2 with -icount. Instructions on each of CORES,
# then flash and arena on Cortex-M4.
NETWORKS = {
    "alexa": ("microWakeWord alexa, step", (166_492, 526_214, 53_866), 130_808, 18_340),
    "okay_nabu": ("microWakeWord okay_nabu, step", (184_042, 553_655, 70_128), 135_216, 19_380),
    "hey_jarvis": ("microWakeWord hey_jarvis, step", (157_403, 487_811, 52_957), 127_224, 17_604),
    "micro_speech": ("micro_speech, window", (1_451_325, 2_573_615, 847_348), 67_096, 6_836),
    "mlperf_ds_cnn": ("MLPerf DS-CNN, window", (7_212_505, 28_997_530, 1_785_824), 111_544, 22_820),
    "mlperf_streaming": (
        "MLPerf streaming, step",
        (2_116_325, 9_320_335, 406_084),
        129_536,
        16_596,
    ),
}
FRONT_END, FRONT_END_RAM = (82_220, 178_637, 81_489), 11_552
FRAMES_A_SECOND, FRAMES_A_STEP = 100, 3

Measure = Callable[[str, str], bench.Measurement]


class Row(NamedTuple):
    title: str
    measure: Measure
    instructions: tuple[int, ...] | None = None
    flash: int | None = None
    ram: int | None = None


def network(path: Path, stream: bool) -> Measure:
    loaded = harken.Network.from_tflite(path)
    return lambda core, compiler: bench.measure_network(loaded, core, compiler, stream=stream)


def pipeline(location: Path | str) -> Measure:
    model = harken.load(location)
    return lambda core, compiler: bench.measure_pipeline(model, core, compiler)


def peer_rows(models: Path) -> Iterator[Row]:
    for name, (title, *figures) in NETWORKS.items():
        yield Row(title, network(models / f"{name}.tflite", title.endswith("step")), *figures)
    yield Row(
        "front end, frame",
        lambda core, compiler: bench.measure_front_end(MICRO, core, compiler),
        FRONT_END,
        ram=FRONT_END_RAM,
    )
    _, steps, _, arena = NETWORKS["alexa"]
    always_on = tuple(
        round(FRAMES_A_SECOND * (frame + step / FRAMES_A_STEP))
        for frame, step in zip(FRONT_END, steps, strict=True)
    )
    title = "alexa from samples to events, second"
    yield Row(title, pipeline(models / "alexa.json"), always_on, ram=FRONT_END_RAM + arena)


def print_table(title: str, header: list[str], rows: list[list[str | int | None]]) -> None:
    def cell(value: str | int | None) -> str:
        return f"{value:,}" if isinstance(value, int) else value or ""

    lines = [[title, *header], ["---", *["--:"] * len(header)], *rows]
    print(*(f"| {' | '.join(map(cell, line))} |" for line in lines), "", sep="\n", flush=True)


def print_chip_costs(models: Path) -> None:
    rows = [
        *peer_rows(models),
        *(Row(f"`{name}`, second", pipeline(name)) for name in shipped_models()),
    ]
    for position, core in enumerate(CORES):
        results = [[row.measure(core, compiler) for compiler in COMPILERS] for row in rows]
        table = []
        for row, ours in zip(rows, results, strict=True):
            counts = [each.instructions for each in ours]
            peer = row.instructions and row.instructions[position]
            cycles = ours[0].cycles and max(each.cycles for each in ours)
            table.append([row.title, *counts, peer, peer and f"{peer / max(counts):.1f}", cycles])
        header = [*COMPILERS, "TFLite Micro", "times fewer", "cycles"]
        columns = len(header) - (results[0][0].cycles is None)
        print_table(core, header[:columns], [line[: 1 + columns] for line in table])
        if core == "cortex-m4":
            sizes = [
                [
                    row.title,
                    max(m.flash for m in ours),
                    row.flash,
                    max(m.ram for m in ours),
                    row.ram,
                ]
                for row, ours in zip(rows, results, strict=True)
            ]
    print_table("bytes on cortex-m4", ["flash", "TFLite Micro", "RAM", "TFLite Micro"], sizes)


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of all threads together, so that a second core is no advantage."""
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        work()
    return time.process_time() - start


def print_host_speed(manifest: Path, speech: Path) -> None:
    from benchmarks.stock_alexa import peer_events

    files, clips = [], []
    for file in audio.find_audio([speech]):
        if sum(map(len, clips)) < 3600 * audio.SAMPLE_RATE:
            files.append(str(file))
            clips.append(audio.read(file))
    seconds = sum(map(len, clips)) / audio.SAMPLE_RATE
    model = harken.load(manifest)
    model.detect(clips[0])  # fills the cache of builds
    command = ["detect", "--json", str(manifest), *files]
    times = {
        "pymicro-wakeword, samples in memory": cpu_seconds(lambda: peer_events(manifest, clips)),
        "`Model.detect`, samples in memory": cpu_seconds(lambda: list(map(model.detect, clips))),
        "`harken detect`, decoding the files too": cpu_seconds(
            lambda: cli.main(command, standalone_mode=False)
        ),
    }
    peer = next(iter(times.values()))
    print_table(
        f"alexa on {seconds / 3600:.2f} h of speech",
        ["CPU seconds", "times real time", "times the peer"],
        [[name, f"{t:.2f}", round(seconds / t), f"{peer / t:.1f}"] for name, t in times.items()],
    )


@click.command(help=__doc__)
@click.argument("models", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--speech", type=click.Path(path_type=Path), help="An hour of it, to time the host.")
def main(models: Path, speech: Path | None) -> None:
    print_chip_costs(models)
    if speech:
        print_host_speed(models / "alexa.json", speech)


if __name__ == "__main__":
    main()
