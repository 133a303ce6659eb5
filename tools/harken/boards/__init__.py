"""Boards: what they are, and building, flashing and emulating their firmware."""
