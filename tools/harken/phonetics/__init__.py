"""From typed text to phonemes, and from phoneme probabilities to detected phrases."""
