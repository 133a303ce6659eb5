"""Speech from text, in many voices."""
