from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harken.cli import options
from harken.errors import HarkenError

if TYPE_CHECKING:
    from harken.evaluation.summary import Spoken
    from harken.pipeline import Model


def _saliency(model: "Model", spoken: "Spoken | None") -> list[tuple[str, str]] | str:
    """The plots, or the reason why there are none."""
    from harken.model.folder import KERAS, read_file
    from harken.report.page import explained

    if model.info.decoder:
        return "There is no gradient through a phrase decoder. The playground shows saliency."
    if model.folder is None or not (model.folder / KERAS).exists():
        return f"Saliency needs the gradients of {KERAS}, which this model does not have."
    if spoken is None:
        return "Saliency needs recordings of the model's words."
    if not (find_spec("tensorflow") and find_spec("keras")):
        return "Saliency needs gradients, and so Harken's train extra, which is not installed."
    with options.needs_training():
        from harken_training.saliency import Saliency

    read_file(model.folder, model.info, KERAS)
    return list(explained(model, spoken, Saliency(model.folder / KERAS, model.info.front_end)))


def _check_report(path: Path) -> None:
    """Before the long run, and so that a slip of the hand overwrites no recording."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise HarkenError(f"the report is a web page; name it {path.stem}.html, not {path.name}")
    path.parent.mkdir(parents=True, exist_ok=True)


@click.command()
@options.model
@click.argument("data")
@click.option(
    "--background",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Speech and noise in which to count false accepts. Default: DATA's other recordings.",
)
@click.option(
    "--noise",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also count misses with this noise mixed in, 10 dB below the speech.",
)
@click.option(
    "--split",
    type=click.Choice(["test", "validation", "training", "all"]),
    help="Default: test if DATA lists its splits or trained the model, otherwise all.",
)
@options.threshold
@click.option("--quick", is_flag=True, help="Leave out robustness and the float network.")
@click.option(
    "--report",
    "report_path",
    metavar="FILE.html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a page with plots and the worst mistakes, whose sound it contains.",
)
@options.as_json
def command(
    model: str,
    data: str,
    background: tuple[Path, ...],
    noise: tuple[Path, ...],
    split: str | None,
    threshold: float | None,
    quick: bool,
    report_path: Path | None,
    as_json: bool,
) -> None:
    """Measure accuracy, misses, false accepts and robustness.

    DATA has a folder of recordings for each label or, for the phoneme model, .phn files.
    """
    from harken.audio import find_audio
    from harken.evaluation import phonemes
    from harken.evaluation.figures import figures
    from harken.evaluation.selection import select
    from harken.evaluation.summary import evaluate
    from harken.evaluation.terminal import print_figures
    from harken.pipeline import load
    from harken.progress import console, status

    loaded = load(model)
    if report_path:
        _check_report(report_path)
    if phonemes.applies(loaded, data):
        spoken, measured = None, {"model": loaded.name, **phonemes.figures(loaded, Path(data))}
    else:
        evaluation = evaluate(
            loaded,
            select(loaded.info, data, split),
            background=find_audio(background),
            noise=find_audio(noise),
            threshold=threshold,
            quick=quick,
        )
        spoken = evaluation.real.spoken or evaluation.synthetic.spoken
        with status("Trying other thresholds"):
            measured = figures(evaluation)
    (options.print_json if as_json else print_figures)(measured)
    if report_path:
        with status("Drawing the report"):
            from harken.report.page import report

            page = report(loaded, measured, _saliency(loaded, spoken))
        report_path.write_text(page, "utf-8", "replace")
        console.print(f"Wrote {report_path}")
