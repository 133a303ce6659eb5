from pathlib import Path

import click

from harken.cli import options

LONGEST_SECONDS = 600


@click.command()
@options.model
@options.audio
@options.target
@options.as_json
def command(model: str, audio: tuple[Path, ...], target: str, as_json: bool) -> None:
    """Name the best label of each short clip."""
    from harken.audio import read
    from harken.cli.files import each_file
    from harken.errors import HarkenError
    from harken.pipeline import Classification, load

    loaded = load(model)

    def classify(file: Path) -> Classification:
        samples = read(file, longest_seconds=LONGEST_SECONDS)
        if not len(samples):
            raise HarkenError(f"{file} holds no samples")
        return loaded.classify(samples, on=target)

    for file, (label, score) in each_file(loaded, target, audio, classify):
        if as_json:
            options.print_json({"file": str(file), "label": label, "score": score})
        else:
            click.echo(f"{click.format_filename(file)}  {label}  {score:.2f}")
