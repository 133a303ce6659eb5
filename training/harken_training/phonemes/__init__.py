"""The recipe of the phoneme model, which is also the backbone of trained wake words."""
