import sys
from contextlib import suppress
from pathlib import Path

import click

from harken.cli import options


@click.command()
@options.model
@click.argument("other", required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the page to this folder instead of serving it.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(
    model: str, other: str | None, output: Path | None, port: int, no_browser: bool
) -> None:
    """See and hear what a model hears, in the browser.

    OTHER is a second model, to compare with the first.
    """
    import webbrowser

    from harken.pipeline import load
    from harken.playground.page import page, write_folder
    from harken.playground.server import LOOPBACK, make_server
    from harken.progress import console, status

    models = [load(name) for name in (model, other) if name]
    with status("Compiling to WebAssembly"):
        content = page(models)
    if output:
        click.echo(write_folder(content, output))
        return
    with make_server(content, port) as server, suppress(KeyboardInterrupt):
        address = f"http://{LOOPBACK}:{server.server_port}/"
        click.echo(address)
        console.print("Press Ctrl+C to stop.")
        if sys.stdout.isatty() and not no_browser:
            webbrowser.open(address)
        server.serve_forever()
