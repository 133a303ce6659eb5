from pathlib import Path

import click

from harken.cli import options


@click.command()
@options.model
@options.audio
@options.target
@options.as_json
def command(model: str, audio: tuple[Path, ...], target: str, as_json: bool) -> None:
    """Name the best label of each short clip."""
    from harken.cli.files import each_file, read_clip
    from harken.pipeline import load

    loaded = load(model)
    results = each_file(
        loaded, target, audio, lambda file: loaded.classify(read_clip(file), on=target)
    )
    for file, (label, score) in results:
        if as_json:
            options.print_json({"file": str(file), "label": label, "score": score})
        else:
            click.echo(f"{click.format_filename(file)}  {label}  {score:.2f}")
