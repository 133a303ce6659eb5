"""Wake words from text: the phoneme model, fine-tuned on synthetic and background speech."""
