"""The neural voices, for the tests that speak."""

import numpy as np

from harken.errors import HarkenError
from harken_training.synthesis.phrase import Phrase
from harken_training.synthesis.speaking import Utterance, speak
from harken_training.synthesis.voices import VoiceChoice


def kokoro_folder(folder):
    """Two made-up voices near the middle of Kokoro's space of styles."""
    folder.mkdir(exist_ok=True)
    for seed, name in enumerate(["af_one.bin", "bm_two.bin"]):
        style = np.random.default_rng(seed).normal(0, 0.05, 256)
        np.tile(style, 510).astype("<f4").tofile(folder / name)
    return folder


def engines(require, kind, folder=None):
    try:
        opened = VoiceChoice(folder, engines=[kind]).open(Phrase.parse("hello"))[kind]
    except HarkenError:
        opened = None
    return require(opened, f"{kind} from the model hub")


def said_plainly(voice, text, count=16):
    """In the dictionary's pronunciation, with no accent or pause."""
    return speak([Utterance(voice, Phrase.parse(text).ipa(), seed) for seed in range(count)])
