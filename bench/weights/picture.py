"""Draws docs/weights.svg: the ranks' loads with and without weights, and the time lost."""

import numpy as np

from flows import Array

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#999999"
LEFT, WIDTH, HEIGHT, LOWEST, HIGHEST = 50, 440, 110, 0.45, 1.55
BARS_LEFT, BARS_WIDTH = 690, 160


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f"<text x='{x:.0f}' y='{y:.0f}' {attributes}>{words}</text>"


def loads_panel(top: int, title: str, loads: Array, colour: str) -> list[str]:
    """`loads` has a row for each step and a column for each rank."""
    xs = np.linspace(LEFT, LEFT + WIDTH, len(loads))

    def y(load: float) -> float:
        return top + HEIGHT * (HIGHEST - min(max(load, LOWEST), HIGHEST)) / (HIGHEST - LOWEST)

    def points(series: Array) -> str:
        return " ".join(f"{x:.0f},{y(load):.1f}" for x, load in zip(xs, series))

    relative = loads / loads.mean(axis=1, keepdims=True)
    waiting = f"{LEFT},{y(1):.1f} {points(relative.max(axis=1))} {LEFT + WIDTH},{y(1):.1f}"
    return [
        text(LEFT, top - 6, title, f"fill='{colour}' font-weight='bold'"),
        f"<rect x='{LEFT}' y='{top}' width='{WIDTH}' height='{HEIGHT}' fill='none' stroke='#ccc'/>",
        f"<polygon points='{waiting}' fill='{colour}' fill-opacity='0.3'/>",
        *(
            f"<polyline points='{points(rank)}' fill='none' stroke='#444' stroke-width='0.5'/>"
            for rank in relative.T
        ),
        *(
            text(LEFT - 6, y(load) + 4, f"{load:g}", "text-anchor='end' font-size='11'")
            for load in (0.6, 1, 1.4)
        ),
    ]


def bars_panel(scores: dict[str, float]) -> list[str]:
    """The last bar is the one with weights."""
    parts = []
    for index, (name, score) in enumerate(scores.items()):
        top, length = 68 + 50 * index, BARS_WIDTH * score / max(scores.values())
        last = index == len(scores) - 1
        colour = BLUE if last else ORANGE if name == "qremap" else GREY
        weight = "font-weight='bold'" if last else ""
        parts += [
            text(BARS_LEFT - 8, top + 20, name, f"text-anchor='end' {weight}"),
            f"<rect x='{BARS_LEFT}' y='{top}' width='{length:.0f}' height='30' fill='{colour}'/>",
            text(BARS_LEFT + length + 6, top + 20, f"{score:.2f}", weight),
        ]
    return parts


def draw(plain: Array, weighted: Array, scores: dict[str, float]) -> str:
    heading = "font-size='15' font-weight='bold'"
    parts = [
        "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='900' height='345'"
        " viewBox='0 0 900 345' font-family='sans-serif' font-size='13' fill='#222'>",
        "<title>Weights aim each remap ahead, and lose less time than any timing alone</title>",
        "<rect width='100%' height='100%' fill='white'/>",
        text(LEFT, 24, "Each rank's load over the mean", heading),
        *loads_panel(56, "Without weights: balanced only just after a remap", plain, ORANGE),
        *loads_panel(200, "With weights: balanced halfway to the next", weighted, BLUE),
        text(LEFT, 330, f"{len(plain)} steps of an orbiting cloud. Shaded: waiting."),
        text(530, 24, "Time lost to waiting and remapping", heading),
        text(530, 44, "Moving flows, relative to the best timing"),
        *bars_panel(scores),
        "</svg>\n",
    ]
    return "\n".join(parts)
