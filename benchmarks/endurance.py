"""Days of audio through the host build of a model: it must go on detecting, at the right times."""

import time

import click
import numpy as np

from harken import audio, load
from harken.boards.room import DEMO_AUDIO
from harken.progress import track

HOUR = 3600 * audio.SAMPLE_RATE


@click.command()
@click.argument("model", default="commands")
@click.option("--days", default=30, show_default=True)
@click.option("--gate", is_flag=True)
def main(model: str, days: int, gate: bool) -> None:
    """Every hour is faint hiss that ends in the demo's words."""
    words = np.pad(audio.read(DEMO_AUDIO), (0, audio.SAMPLE_RATE))
    hour = np.random.default_rng(0).normal(0, 5, HOUR).astype(np.int16)
    hour[-len(words) :] += words
    started = time.process_time()
    with load(model, gate=gate).listen() as listener:
        first = [(event.label, round(event.time, 3)) for event in listener.feed(hour)]
        unlike = sum(
            [(event.label, round(event.time - 3600 * number, 3)) for event in listener.feed(hour)]
            != first
            for number in track(range(1, 24 * days), "Listening")
        )
    click.echo(
        f"{len(first)} events in the first hour; {unlike} of the next {24 * days - 1} hours "
        f"differ from it in labels or times ({time.process_time() - started:.0f} CPU seconds)"
    )
    if unlike or not first:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
