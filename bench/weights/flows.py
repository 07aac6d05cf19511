"""Synthetic flows. Each yields the work in every cell of a square grid, step by step."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flow = Callable[[np.random.Generator], Iterator[Array]]

SIDE, STEPS = 64, 300
X, Y = (np.indices((SIDE, SIDE)).reshape(2, -1) + 0.5) / SIDE


def reflect(position: Array) -> Array:
    """Walls at 0 and 1."""
    return np.asarray(1 - np.abs(position % 2 - 1))


def count(x: Array, y: Array) -> Array:
    column, row = (np.minimum(reflect(axis) * SIDE, SIDE - 1).astype(int) for axis in (x, y))
    return np.bincount(column * SIDE + row, minlength=SIDE * SIDE).astype(float)


def disc(random: np.random.Generator, particles: int, radius: float) -> tuple[Array, Array]:
    angle = random.uniform(0, 2 * np.pi, particles)
    distance = radius * np.sqrt(random.random(particles))
    return distance * np.cos(angle), distance * np.sin(angle)


def orbiting_cloud(random: np.random.Generator) -> Iterator[Array]:
    x, y = random.normal(0, 0.08, (2, 20000))
    for angle in random.uniform(0, 6) + random.uniform(0.008, 0.012) * np.arange(STEPS):
        yield count(0.5 + 0.25 * np.cos(angle) + x, 0.5 + 0.2 * np.sin(angle) + y)


def blast_wave(random: np.random.Generator) -> Iterator[Array]:
    distance = np.hypot(X - random.uniform(0.3, 0.5), Y - random.uniform(0.3, 0.5))
    for radius in 0.6 * ((np.arange(STEPS) + 10) / 400) ** 0.6:
        yield 1 + 12 * np.exp(-(((distance - radius) / 0.04) ** 2))


def sheared_disc(random: np.random.Generator) -> Iterator[Array]:
    x, y = disc(random, 15000, 0.15)
    radius, start = np.hypot(x + 0.27, y), np.arctan2(y, x + 0.27) + random.uniform(0, 6)
    for step in range(STEPS):
        angle = start + 0.002 * step / radius
        yield count(0.5 + radius * np.cos(angle), 0.5 + radius * np.sin(angle))


def colliding_discs(random: np.random.Generator) -> Iterator[Array]:
    x, y = disc(random, 16000, 0.15)
    vx, vy = random.normal(0, 0.0003, (2, len(x)))
    side, offset = np.sign(random.random(len(x)) - 0.5), random.uniform(0.05, 0.2)
    for step in range(STEPS):
        gap = side * (1 - step / 160)
        yield count(0.5 + x + 0.32 * gap + vx * step, 0.5 + y + offset * gap + vy * step)


def flame_front(random: np.random.Generator) -> Iterator[Array]:
    ahead = X + random.uniform(0.2, 0.6) * Y + 0.05 * np.sin(9 * Y + random.uniform(0, 6))
    for step in range(STEPS):
        yield 1 + 12 * np.exp(-(((ahead - 0.1 - 0.003 * step) / 0.07) ** 2))


def diffusing_gas(random: np.random.Generator) -> Iterator[Array]:
    position = random.random((2, 3000))
    for _ in range(STEPS):
        position += random.normal(0, 0.008, position.shape)
        yield count(position[0], position[1])


def sudden_hot_spots(random: np.random.Generator) -> Iterator[Array]:
    spots = np.zeros((6, len(X)))
    for _ in range(STEPS):
        if random.random() < 0.08:
            distance = np.hypot(X - random.random(), Y - random.random())
            spots[random.integers(len(spots))] = 3 * (distance < 0.1)
        yield 1 + spots.sum(axis=0)


# The forecast's constants were chosen without the flows marked †.
MOVING: dict[str, Flow] = {
    "Orbiting cloud": orbiting_cloud,
    "Blast wave": blast_wave,
    "Sheared disc †": sheared_disc,
    "Colliding discs †": colliding_discs,
    "Flame front †": flame_front,
}
ERRATIC: dict[str, Flow] = {"Diffusing gas": diffusing_gas, "Sudden hot spots": sudden_hot_spots}
