# ruff: noqa: RUF001
"""The options of the commands that synthesize speech."""

from pathlib import Path

import click

language = click.option(
    "--language", default="en", show_default=True, help="The language of the words, such as de."
)
say = click.option(
    "--say",
    multiple=True,
    metavar="WORD=PHONEMES",
    help='How to say a word: "harken=HH AA1 R K AH0 N", or "harken=/hˈɑːkən/" in IPA.',
)
voices = click.option(
    "--voices",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of Kokoro's voice files, in place of those on the model hub.",
)
piper = click.option(
    "--piper",
    multiple=True,
    metavar="VOICE",
    help="One more Piper voice: a name such as de_DE-mls-medium, or an .onnx file.",
)
engines = click.option(
    "--engines",
    default="kokoro,piper,espeak",
    show_default=True,
    callback=lambda _context, _option, text: tuple(text.lower().replace(",", " ").split()),
    help="The synthesizers to use; mbrola is one more, if installed.",
)
