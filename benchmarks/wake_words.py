"""Wake words trained from text on real voices, and "alexa" beside microWakeWord's stock model.

python -m benchmarks.wake_words RECORDINGS NOISE SPEECH... --model alexa --model jarvis

RECORDINGS has a folder for each phrase. False accepts are counted in each SPEECH folder, and the
first also supplies the speech that follows a phrase.
"""

import tempfile
from bisect import bisect_left
from pathlib import Path

import click
import numpy as np
import pymicro_wakeword

import harken
from benchmarks.keywords import hard_clipped
from benchmarks.stock_alexa import peer_events
from harken import audio
from harken.evaluation import Background, Recall, listen_to_background, listen_to_trials, trials
from harken.evaluation.trials import Trial
from harken.export import esphome

PEER = Path(pymicro_wakeword.__file__).parent / "models" / "alexa.json"
NOISE_DRAWS = 3


def conditions(folder: Path, noise: list[Path], speech: list[Path]) -> dict[str, list[Trial]]:
    paths = audio.find_audio([folder]) if folder.is_dir() else []
    clips = [(folder.name, audio.read(path)) for path in paths]
    return {
        "clean": list(trials(clips)),
        "noise": list(trials(clips * NOISE_DRAWS, noise=noise)),
        "speech after": list(trials(clips, speech_after=speech)),
        "clipped": list(trials((label, hard_clipped(12, clip)) for label, clip in clips)),
    }


def row(title: str, missed: list[float], accepts: list[int], remark: str = "") -> None:
    shares = "".join(f"{share:14.1%}" for share in missed)
    print(f"{title:<24}{shares:56}{''.join(f'{n:20}' for n in accepts)}  {remark}", flush=True)


def accepts_at(backgrounds: list[Background], threshold: float | None) -> list[int]:
    return [len(each.false_accepts(threshold).events) for each in backgrounds]


def missed_in_peer(manifest: Path, played: dict[str, list[Trial]]) -> list[float]:
    return [
        float(np.mean([not peer_events(manifest, [trial.samples]) for trial in each]))
        for each in played.values()
    ]


def exported(model: harken.Model, played: dict[str, list[Trial]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        esphome.export(model, Path(folder))
        row("  its ESPHome export", missed_in_peer(next(Path(folder).glob("*.json")), played), [])


def beside_peer(
    played: dict[str, list[Trial]], recalls: list[Recall], backgrounds: list[Background]
) -> None:
    """The peer at its own cutoff, and ours at the lowest that has no more false accepts."""
    missed = missed_in_peer(PEER, played)
    accepts = [peer_events(PEER, map(audio.read, each.files)) for each in backgrounds]
    row("microWakeWord alexa", missed, accepts)

    def is_enough(byte: int) -> bool:
        return sum(accepts_at(backgrounds, byte / 255)) <= sum(accepts)

    equal = bisect_left(range(255), True, lo=32, key=is_enough) / 255
    missed = [recall.missed(equal) for recall in recalls]
    row("alexa at as many accepts", missed, accepts_at(backgrounds, equal), f"at {equal:.2f}")


@click.command(help=__doc__)
@click.argument("recordings", type=click.Path(exists=True, path_type=Path))
@click.argument("noise")
@click.argument("speech", nargs=-1, required=True)
@click.option("--model", "models", multiple=True, default=["alexa", "jarvis", "hey_harken"])
@click.option("--peer/--no-peer", default=True)
def main(
    recordings: Path, noise: str, speech: tuple[str, ...], models: tuple[str, ...], peer: bool
) -> None:
    streams = [audio.find_audio([folder]) for folder in speech]
    for number, model in enumerate(map(harken.load, models)):
        [keyword] = model.keywords
        played = conditions(recordings / keyword, audio.find_audio([noise]), streams[0])
        backgrounds = [listen_to_background(model, files) for files in streams]
        if number == 0:
            hours = [f"accepts in {each.false_accepts().hours:.2f} h" for each in backgrounds]
            print(f"{'missed':<24}", *(f"{n:>13}" for n in played), *(f"{h:>19}" for h in hours))
        recalls = [listen_to_trials(model, each) for each in played.values() if each]
        remark = f"at {model.info.detector.thresholds[keyword]:.2f}"
        if delays := [one for each in recalls[:1] for one in each.delays() if one is not None]:
            median, late = 1000 * np.percentile(delays, [50, 95])
            remark += f"; fires after {median:.0f} ms, 95 % within {late:.0f} ms"
        row(keyword, [each.missed() for each in recalls], accepts_at(backgrounds, None), remark)
        if peer and recalls:
            exported(model, played)
        if peer and keyword == "alexa":
            beside_peer(played, recalls, backgrounds)


if __name__ == "__main__":
    main()
