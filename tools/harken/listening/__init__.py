"""Audio as it arrives, from files or this computer's microphone."""
