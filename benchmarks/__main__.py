"""Reruns every published figure: python -m benchmarks DATA PEER_MODELS [NAME]..."""

import subprocess
import sys
from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def arguments_of_each(data: Path, peers: Path) -> dict[str, list[str | Path]]:
    speech, noise, other_speech = data / "speech/test", data / "noise/test", data / "held_out"
    words, commands = data / "wake_words", data / "speech_commands"
    return {
        "cost": [peers, "--speech", speech],
        "architectures": [],
        "front_end": [speech],
        "stock_alexa": [peers / "alexa.json", words / "alexa", noise, speech, other_speech],
        "boards": [],
        "gate": [data],
        "keywords": ["commands", commands, "--background", speech],
        "wake_words": [words, noise, speech, other_speech],
        "language": [noise, speech, data / "more", data / "noise/train"],
        "phrases": [words, noise, speech],
        "separation": [speech, noise],
        "endurance": [],
        "reference": [commands, "--words", "yes,no,up,down,left,right,go,stop"],
        "synthetic_speech": [commands],
    }


@click.command()
@click.argument("data", type=FOLDER)
@click.argument("peer_models", type=FOLDER)
@click.argument("names", nargs=-1, type=click.Choice(list(arguments_of_each(Path(), Path()))))
def main(data: Path, peer_models: Path, names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all."""
    arguments, failed = arguments_of_each(data, peer_models), []
    for name in names or arguments:
        click.echo(f"\n# {name}\n")
        if subprocess.run(
            [sys.executable, "-m", f"benchmarks.{name}", *arguments[name]]
        ).returncode:
            failed.append(name)
    if failed:
        raise click.ClickException(f"failed: {', '.join(failed)}")


main()
