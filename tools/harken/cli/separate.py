from pathlib import Path

import click

from harken.cli import options

_file = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("mixture", required=False, type=_file)
@click.option(
    "--source",
    "sources",
    multiple=True,
    type=_file,
    help="A part of the mixture by itself. Without MIXTURE, the sources are added up.",
)
@click.option(
    "--mask",
    type=click.Choice(["trained", "soft", "binary", "ones"]),
    help="The network's, an ideal one made from the sources, or one that keeps everything. "
    "Default: soft with sources, otherwise trained.",
)
@click.option(
    "--network",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of a mask network of your own.",
)
@options.output
@options.as_json
def command(
    mixture: Path | None,
    sources: tuple[Path, ...],
    mask: str | None,
    network: Path | None,
    output: Path,
    as_json: bool,
) -> None:
    """Take a recording apart by masking its spectrogram.

    The trained mask parts speech from hum and noise.
    """
    mask = mask or ("soft" if sources and not network else "trained")
    if not (mixture or len(sources) > 1):
        raise click.UsageError("name a recording, or two or more with --source")
    if mask in ("soft", "binary") and not sources:
        raise click.UsageError(f"the ideal {mask} mask is made from the sources; add --source")
    from harken.separation.files import separate_files

    for part in separate_files(mixture, sources, mask, output, network):
        if as_json:
            options.print_json(part._asdict())
        elif part.gain is None:
            click.echo(part.file)
        else:
            click.echo(f"{part.file}: SI-SDR {part.si_sdr:.1f} dB, a gain of {part.gain:.1f} dB")
