"""Recordings to choose wake-word recipes on: two words of one validation speaker, end to end.

python -m benchmarks.paired_words SPEECH_COMMANDS OUTPUT "stop down" "left no" "right yes"

OUTPUT gets a folder for each phrase, as `benchmarks.wake_words` and `harken evaluate` take them.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from harken import audio
from harken.audio import SAMPLE_RATE, Samples
from harken.datasets import open_dataset
from harken_training.synthesis.speaking import trim
from harken_training.utterances import find_utterances

TAKES_PER_SPEAKER = 3
AUDIBLE_DB = 25
LONGEST_WORD = 11 * SAMPLE_RATE // 16
FADE = np.linspace(0, 1, SAMPLE_RATE // 200)


def joined(first: Samples, second: Samples) -> Samples | None:
    """Without the pause between them; None unless each clip holds one clear word."""
    spans = [trim(clip, AUDIBLE_DB) for clip in (first, second)]
    too_long = any(span.stop - span.start > LONGEST_WORD for span in spans)
    if too_long or not (find_utterances(first) and find_utterances(second)):
        return None
    before, after = first[: spans[0].stop].astype(float), second[spans[1].start :].astype(float)
    before[-len(FADE) :] *= FADE[::-1]
    after[: len(FADE)] *= FADE
    return np.concatenate([before, after]).astype(np.int16)


@click.command(help=__doc__)
@click.argument("speech_commands")
@click.argument("output", type=click.Path(path_type=Path))
@click.argument("phrases", nargs=-1, required=True)
def main(speech_commands: str, output: Path, phrases: tuple[str, ...]) -> None:
    said: dict[str | None, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for clip in open_dataset(speech_commands).split("validation"):
        said[clip.speaker][clip.label].append(clip.path)
    for phrase in phrases:
        folder = output / phrase.replace(" ", "_")
        folder.mkdir(parents=True, exist_ok=True)
        for speaker, words in said.items():
            takes = [words[word] for word in phrase.split()]
            for take in range(min(TAKES_PER_SPEAKER, max(map(len, takes))) if all(takes) else 0):
                pair = joined(*(audio.read(paths[take % len(paths)]) for paths in takes))
                if pair is not None:
                    audio.write_wav(folder / f"{speaker}_nohash_{take}.wav", pair)
        click.echo(f"{phrase}: {len(audio.audio_in(folder))} recordings")


if __name__ == "__main__":
    main()
