"""microWakeWord's stock "alexa" in Harken, beside the same model in pymicro-wakeword.

python -m benchmarks.stock_alexa MANIFEST RECORDINGS NOISE SPEECH...
"""

from collections.abc import Iterable
from pathlib import Path

import click
from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures

import harken
from harken import audio
from harken.evaluation import listen_to_background, listen_to_trials, trials

REARM_FRAMES = 100
"""ESPHome's wait below the cutoff between two events. pymicro-wakeword leaves it to its caller."""


def peer_events(manifest: Path, stream: Iterable[audio.Samples]) -> int:
    model, front_end = MicroWakeWord.from_config(manifest), MicroWakeWordFeatures()
    events, quiet_frames = 0, REARM_FRAMES
    for samples in stream:
        for features in front_end.process_streaming(samples.tobytes()):
            if not model.process_streaming(features):
                quiet_frames += 1
            elif quiet_frames >= REARM_FRAMES:
                events, quiet_frames = events + 1, 0
    return events


@click.command(help=__doc__)
@click.argument("manifest", type=click.Path(exists=True, path_type=Path))
@click.argument("recordings")
@click.argument("noise")
@click.argument("speech", nargs=-1)
@click.option("--draws", default=3, show_default=True, help="How often to draw the noise afresh.")
def main(manifest: Path, recordings: str, noise: str, speech: tuple[str, ...], draws: int) -> None:
    model = harken.load(manifest)
    [keyword] = model.keywords
    clips = [(keyword, audio.read(path)) for path in audio.find_audio([recordings])]
    sounds = audio.find_audio([noise])
    conditions = {"clean": trials(clips)} | {
        f"noise {seed}": trials(clips, noise=sounds, seed=seed) for seed in range(draws)
    }

    print(f"{f'missed of {len(clips)}':<28} Harken  pymicro-wakeword  by both")
    for name, condition in conditions.items():
        played = list(condition)
        ours = [delay is None for delay in listen_to_trials(model, played).delays()]
        peers = [not peer_events(manifest, [trial.samples]) for trial in played]
        both = sum(map(min, ours, peers))
        print(f"{name:<28} {sum(ours):6} {sum(peers):17} {both:8}", flush=True)

    for folder in speech:
        files = audio.find_audio([folder])
        accepts = listen_to_background(model, files).false_accepts()
        peer_accepts = peer_events(manifest, map(audio.read, files))
        title = f"false accepts in {accepts.hours:.2f} h"
        print(
            f"{title:<28} {len(accepts.events) + accepts.excused:6} {peer_accepts:17}", flush=True
        )


if __name__ == "__main__":
    main()
