from pathlib import Path

import click

from harken.cli import options
from harken.cli.training_summary import show_licence_doubts


@click.command()
@options.model
@click.option(
    "--format",
    "kind",
    type=click.Choice(["c", "tflm", "arduino", "esphome"], case_sensitive=False),
    default="c",
    show_default=True,
)
@options.output
@click.option("--name", help="The prefix of C files and symbols. Default: the model's name.")
@click.option("--monitor", is_flag=True, help="Add the wire protocol, for `harken monitor`.")
@options.threshold
@options.then
@options.gate
@click.option(
    "--stream/--no-stream",
    default=True,
    help="For a bare .tflite: take only the new frames at each step, or whole windows.",
)
@click.option(
    "--hop",
    type=click.IntRange(min=1),
    default=1,
    help="For a bare .tflite: a step takes a multiple of this many frames.",
)
def command(
    model: str,
    kind: str,
    output: Path,
    name: str | None,
    monitor: bool,
    threshold: float | None,
    then: str | None,
    gate: bool,
    stream: bool,
    hop: int,
) -> None:
    """Write a model as sources for another build.

    A bare .tflite gives the network alone, as C.
    """
    from harken.export import arduino, c_library, esphome, tflm
    from harken.export.bundle import c_name
    from harken.pipeline.loading import is_bare_network, load, load_network
    from harken.progress import console

    if is_bare_network(model) and kind == "c" and not (monitor or threshold or then or gate):
        prefix = c_name(Path(model).stem, name)
        if c_library.export_network(load_network(model), output, prefix, stream=stream, hop=hop):
            console.print(
                "This network computes most of its window again at every step; "
                "--hop N steps only every N frames."
            )
        console.print(f"Wrote {output}. Its README.md shows how to call {prefix}_network_step.")
        return
    if monitor and kind in ("tflm", "esphome"):
        raise click.UsageError(f"--monitor does not go with --format {kind}")
    if not stream or hop > 1:
        raise click.UsageError("--no-stream and --hop are for a bare .tflite in --format c")

    loaded = load(model, then=then, gate=gate).with_threshold(threshold)
    prefix = c_name(loaded.name, name)
    if kind == "esphome":
        esphome.export(loaded, output)
        console.print(f"Wrote {output}. Paste {esphome.YAML} into your device's configuration.")
    elif kind == "arduino":
        archive = arduino.export(loaded, output, prefix)
        console.print(f"Wrote {archive}. Add it as a .ZIP library and open its example, Listen.")
    else:
        if kind == "c":
            c_library.export(loaded, output, prefix, monitor=monitor)
        else:
            tflm.export(loaded, output, prefix)
        console.print(f"Wrote {output}. Its README.md shows how to use it.")
    show_licence_doubts(loaded.credits)
