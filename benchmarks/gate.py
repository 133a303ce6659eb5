"""What the level gate costs in misses: python -m benchmarks.gate DATA"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from harken import audio, load
from harken.evaluation import trials
from harken.evaluation.selection import select
from harken.parallel import ordered_map
from harken.pipeline import Model
from harken.pipeline.clips import room_tone

SETS = {"alexa": "wake_words", "jarvis": "wake_words", "commands": "speech_commands"}
QUIET = 3 * audio.SAMPLE_RATE
"""Twice what the gate needs to close."""


def missed(model: Model, recordings: list[tuple[str, audio.Samples]], noise: list[Path]) -> float:
    played = trials(recordings, noise=noise)
    heard = ordered_map(
        lambda trial: trial.label in (event.label for event in model.detect(trial.samples)), played
    )
    return 1 - float(np.mean(list(heard)))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    noise = audio.find_audio([data / "noise/test"])
    click.echo("| model | recordings | clean | with the gate | in noise | with the gate |")
    click.echo("| --- | --: | --: | --: | --: | --: |")
    for name, folder in SETS.items():
        model = load(name)
        clips = select(model.info, str(data / folder)).spoken
        sounds = ((clip.label, audio.read(clip.path)) for clip in clips)
        recordings = [(label, np.append(room_tone(each, QUIET), each)) for label, each in sounds]
        shares = [
            missed(replace(model, gate=gate), recordings, mixed)
            for mixed in ([], noise)
            for gate in (False, True)
        ]
        cells = " | ".join(f"{100 * share:.1f} %" for share in shares)
        click.echo(f"| `{name}` | {len(clips):,} | {cells} |")


if __name__ == "__main__":
    main()
