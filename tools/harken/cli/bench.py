import click

from harken.cli import options


@click.command()
@options.model
@options.core
@options.compiler
@click.option(
    "--stream/--no-stream",
    default=True,
    help="Count one streamed step of the network (the default), or a whole window.",
)
@options.as_json
def command(model: str, target: str, compiler: str, stream: bool, as_json: bool) -> None:
    """Measure instructions, flash and RAM on a core.

    MODEL may also be a bare .tflite file.
    """
    import msgspec
    from rich.console import Console

    from harken.bench import NetworkMeasurement, measure_model
    from harken.bench.tables import layer_table, summary_table
    from harken.progress import status

    with status(f"Building and running for {target}"):
        parts = measure_model(model, target, compiler, stream=stream)
    if as_json:
        options.print_json({**msgspec.to_builtins(parts), "target": target, "compiler": compiler})
        return
    network, console = parts["network"], Console(highlight=False)
    assert isinstance(network, NetworkMeasurement)
    console.print(layer_table(network), "", summary_table(parts), "", sep="\n")
    estimate = " Cycles are an estimate, with no wait states." if network.cycles else ""
    console.print(f"{target}, {compiler}. Sizes are bytes; RAM includes the stack.{estimate}")
