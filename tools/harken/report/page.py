"""Putting the figures, plots and recordings together."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken import audio, frontend
from harken.audio import SAMPLE_RATE, Samples
from harken.comparison.interpreters import step_windows
from harken.evaluation import headlines
from harken.evaluation.figures import Figures
from harken.evaluation.filters import filters_of
from harken.evaluation.summary import Spoken
from harken.evaluation.trials import speech_span
from harken.pipeline import Model, clips
from harken.report import plots
from harken.report.html import data_address, render_page

Saliency = Callable[[NDArray[np.int8], int], NDArray[np.float32]]
"""From a window of features and the number of a label to the weight of each cell, 0 to 1."""

MOST_EXPLAINED = 12
_EXCERPT = 3 * SAMPLE_RATE
_AFTER = SAMPLE_RATE // 2


class Excerpt(NamedTuple):
    sound: str
    picture: str
    name: str


def _samples_before(path: Path, end: int) -> Samples:
    """The last seconds before a sample, in constant memory however long the file is."""
    kept, position = np.empty(0, np.int16), 0
    for block in audio.blocks(path):
        kept = np.concatenate([kept, block[: end - position]])[-_EXCERPT:]
        if (position := position + len(block)) >= end:
            break
    return kept


def _excerpt(model: Model, mistake: Figures) -> Excerpt:
    path, settings = Path(mistake["file"]), model.info.front_end
    if mistake["time"] is None:
        end = max(speech_span(audio.read(path)).stop + _AFTER, _EXCERPT)
    else:
        end = round(mistake["time"] * SAMPLE_RATE) + _AFTER
    samples = _samples_before(path, end)
    with tempfile.TemporaryDirectory() as folder:
        audio.write_wav(wav := Path(folder, "excerpt.wav"), samples)
        sound = data_address("audio/wav", wav.read_bytes())
    features = frontend.features(settings, clips.pad(samples))
    shown = features[clips.LEAD_IN // settings.step :][: len(samples) // settings.step + 1]
    return Excerpt(sound, plots.picture(shown, "magma", (-128, 127)), "/".join(path.parts[-2:]))


def explained(model: Model, spoken: Spoken, saliency: Saliency) -> Iterator[tuple[str, str]]:
    """For each keyword, a plot of the saliency over the clip that was named most surely."""
    settings = model.info.front_end
    frames = model.network.input.size // settings.bands
    answered = sorted(
        zip(spoken.clips, spoken.confusion.answers, strict=False),
        key=lambda pair: (pair[0].label == pair[1].label, pair[1].score),
    )
    surest = {clip.label: clip for clip, _ in answered}
    for label in [label for label in model.labels if label in surest][:MOST_EXPLAINED]:
        samples, index = clips.pad(audio.read(surest[label].path)), model.labels.index(label)
        scores = model.scores(samples)[:, index]
        peak = np.flatnonzero(scores == scores.max())
        windows = step_windows(model, frontend.features(settings, samples), frames)
        window = windows[peak[len(peak) // 2]]
        yield label, plots.saliency(window, saliency(window, index), settings)


def report(model: Model, figures: Figures, saliency: list[tuple[str, str]] | str) -> str:
    """`saliency` is what `explained` gives, or the reason why there is none."""
    return render_page(
        "harken.report",
        "report.html",
        model=model,
        figures=figures,
        saliency=saliency,
        filters=filters_of(model),
        plots=plots,
        parts=headlines.parts(figures),
        percent=headlines.percent,
        duration=headlines.duration,
        headlines=headlines.headlines,
        robustness_rows=headlines.robustness_rows,
        cautions=list(headlines.cautions(figures)),
        excerpt=lambda mistake: _excerpt(model, mistake),
    )
