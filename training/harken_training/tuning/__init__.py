"""Words learnt on top of the phoneme model."""
