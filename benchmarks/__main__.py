"""Reruns the published figures: python -m benchmarks DATA PEER_MODELS [NAME]..."""

import subprocess
import sys
from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def runs_of_each(data: Path, peers: Path) -> dict[str, list[list[str | Path]]]:
    """The arguments of each run of each benchmark."""
    speech, noise, other_speech = data / "speech/test", data / "noise/test", data / "held_out"
    words, commands, digits = data / "wake_words", data / "speech_commands", data / "digits"
    eight = "yes,no,up,down,left,right,go,stop"
    return {
        "cost": [[peers, "--speech", speech]],
        "architectures": [[]],
        "front_end": [[speech]],
        "stock_alexa": [[peers / "alexa.json", words / "alexa", noise, speech, other_speech]],
        "boards": [[]],
        "gate": [[data]],
        "keywords": [
            ["commands", commands, "--background", speech],
            ["digits", digits, "--background", speech],
        ],
        "wake_words": [[words, noise, speech, other_speech]],
        "near_misses": [[data / "more", data / "speech/train", commands, data / "noise/train"]],
        "language": [[noise, speech, data / "more", data / "noise/train"]],
        "phrases": [[words, noise, speech]],
        "phonemes": [
            ["evaluate", name, data / "phonemes/test"] for name in ("phonemes", "phonemes_mel")
        ],
        "separation": [[speech, noise]],
        "endurance": [[], ["--gate"]],
        "reference": [
            [commands, "--words", eight, "--model", "commands"],
            [digits, "--model", "digits"],
        ],
        "synthetic_speech": [[commands]],
    }


@click.command()
@click.argument("data", type=FOLDER)
@click.argument("peer_models", type=FOLDER)
@click.argument("names", nargs=-1, type=click.Choice(list(runs_of_each(Path(), Path()))))
def main(data: Path, peer_models: Path, names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all."""
    runs, failed = runs_of_each(data, peer_models), []
    for name in names or runs:
        click.echo(f"\n# {name}\n")
        module = "harken" if name == "phonemes" else f"benchmarks.{name}"
        for arguments in runs[name]:
            if subprocess.run([sys.executable, "-m", module, *arguments]).returncode:
                failed.append(name)
    if failed:
        raise click.ClickException(f"failed: {', '.join(failed)}")


main()
