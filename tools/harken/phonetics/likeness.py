"""How alike phonemes and words sound to the model, from its confusions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_STEPS = 3

Indices = Sequence[int] | NDArray[np.integer]


def pass_messages(weights: ArrayLike, signal: ArrayLike, steps: int) -> NDArray[np.float64]:
    """At each step every node takes the weighted mean of itself (weight 1) and its neighbours."""
    mixing = np.asarray(weights, float) + np.eye(np.shape(weights)[0])
    mixing /= mixing.sum(axis=1, keepdims=True)
    return np.linalg.matrix_power(mixing, steps) @ np.asarray(signal, float)


def substitution_costs(confusion: ArrayLike) -> NDArray[np.float64]:
    """0 between a phoneme and itself, and up to 1 between two that are never confused."""
    counts = np.asarray(confusion, float) + 0.01
    rates = counts / counts.sum(axis=1, keepdims=True)
    weights = (rates + rates.T) * (1 - np.eye(len(rates)))
    spread = pass_messages(weights, np.eye(len(rates)), _STEPS)
    likeness = np.sqrt(spread * spread.T / np.outer(spread.diagonal(), spread.diagonal()))
    return (-np.log(likeness) / 3).clip(0, 1)


def distances(
    wanted: Indices,
    others: Sequence[Indices],
    costs: NDArray[np.float64],
    *,
    surplus_cost: float = 1,
) -> NDArray[np.float64]:
    """Edit distances. A phoneme before or after the match in another costs `surplus_cost`."""
    lengths = np.array([len(other) for other in others])
    phonemes = np.zeros((len(others), lengths.max()), np.intp)
    phonemes[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(others)
    places = np.arange(lengths.max() + 1.0)
    row = np.tile(places * surplus_cost, (len(others), 1))
    for phoneme in wanted:
        substituted = row[:, :-1] + costs[phoneme, phonemes]
        row += 1
        row[:, 1:] = np.minimum(row[:, 1:], substituted)
        row = np.minimum.accumulate(row - places, axis=1) + places
    left_over = lengths[:, None] - places
    return np.where(left_over < 0, np.inf, row + left_over * surplus_cost).min(axis=1)
