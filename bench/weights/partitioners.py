"""Weighted partitioners. Each takes the weight of every cell, and returns the rank of each."""

import heapq
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from flows import SIDE, Array, X, Y

Indices = NDArray[np.int64]
Partitioner = Callable[[Array], Indices]

RANKS, BOX_SIDE = 16, 4
CELLS = np.arange(SIDE * SIDE)
COLUMN, ROW = np.divmod(CELLS, SIDE)
BOX = COLUMN // BOX_SIDE * (SIDE // BOX_SIDE) + ROW // BOX_SIDE
MORTON_KEY = sum((2 * (COLUMN >> bit & 1) + (ROW >> bit & 1)) << 2 * bit for bit in range(16))


def cut(weights: Array, pieces: int) -> Indices:
    """Consecutive pieces of equal weight."""
    middles = (weights.cumsum() - weights / 2) / (weights.sum() or 1)
    return np.asarray(np.minimum(middles * pieces, pieces - 1), dtype=np.int64)


def slabs(weights: Array) -> Indices:
    return cut(weights, RANKS)


def curve(weights: Array) -> Indices:
    ordered = np.empty_like(weights)
    ordered[MORTON_KEY] = weights
    return np.asarray(cut(ordered, RANKS)[MORTON_KEY])


def bisection(weights: Array) -> Indices:
    ranks = np.zeros_like(CELLS)
    for level in range(RANKS.bit_length() - 1):
        order = np.lexsort((X, Y) if level % 2 else (Y, X))
        parts = [order[ranks[order] == part] for part in range(2**level)]
        for cells in parts:
            ranks[cells] = 2 * ranks[cells] + cut(weights[cells], 2)
    return ranks


def greedy(weights: Array) -> Indices:
    """The heaviest box that is left goes to the lightest rank."""
    boxes = np.bincount(BOX, weights)
    ranks = np.zeros(len(boxes), dtype=np.int64)
    lightest = [(0.0, rank) for rank in range(RANKS)]
    for box in np.argsort(-boxes):
        load, rank = lightest[0]
        ranks[box] = rank
        heapq.heapreplace(lightest, (load + boxes[box], rank))
    return np.asarray(ranks[BOX])


GEOMETRIC: dict[str, Partitioner] = {
    "Slabs": slabs,
    "Morton curve": curve,
    "Recursive bisection": bisection,
}
