"""The gain in SI-SDR of each mask, on speech in noise of the same mean power.

python -m benchmarks.separation SPEECH NOISE
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from harken import audio
from harken.separation import masks, separate, si_sdr

SAMPLES = 5 * audio.SAMPLE_RATE
LEVEL = 0.02


def at_level(samples: audio.Samples) -> audio.Samples:
    return audio.to_pcm((samples - samples.mean()) * LEVEL / samples.std())


@click.command(help=__doc__)
@click.argument("speech")
@click.argument("noise")
@click.option("--each", default=3, show_default=True, help="Utterances for each noise recording.")
@click.option("--network", type=click.Path(path_type=Path), help="Default: the shipped one.")
def main(speech: str, noise: str, each: int, network: Path | None) -> None:
    rng, voices = np.random.default_rng(0), audio.find_audio([speech])
    kinds = {
        "trained": masks.Trained(network),
        "ideal binary": masks.ideal_binary,
        "ideal soft": masks.ideal_soft,
    }
    gains = defaultdict(list)
    for path in audio.find_audio([noise]):
        sound = audio.read(path)
        for _ in range(each):
            voice = at_level(audio.read(voices[rng.integers(len(voices))])[:SAMPLES])
            stretch = np.resize(np.roll(sound, rng.integers(len(sound))), len(voice))
            if stretch.std() < 1:
                continue
            sources = [voice, at_level(stretch)]
            mixture = audio.to_pcm(np.sum(sources, axis=0) / audio.FULL_SCALE)
            for kind, mask in kinds.items():
                estimate = separate(mixture, mask, sources)[0]
                gains[kind].append(si_sdr(estimate, voice) - si_sdr(mixture, voice))
    for kind, values in gains.items():
        tenth, median = np.quantile(values, [0.1, 0.5])
        print(
            f"{kind:<13} mean {np.mean(values):.1f} dB, median {median:.1f}, "
            f"tenth percentile {tenth:.1f} ({len(values)} mixtures)"
        )


if __name__ == "__main__":
    main()
