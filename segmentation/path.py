"""The shortest path through the cut points of a list, which is its best segmentation."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple


class Edge(NamedTuple):
    """An interval between two cut points."""

    start: int
    end: int
    weight: float
    is_record: bool = True  # otherwise it is left out, as headings and advertisements are


def shortest_path(size: int, edges: Iterable[Edge]) -> list[Edge]:
    """From cut point 0 to cut point `size`. Every edge into a point must come before the edges out of it."""
    distances = [0.0] + [inf] * size
    arrivals: dict[int, Edge] = {}
    for edge in edges:
        if (distance := distances[edge.start] + edge.weight) < distances[edge.end]:
            distances[edge.end], arrivals[edge.end] = distance, edge
    path = []
    while size:
        path.append(arrivals[size])
        size = path[-1].start
    return path[::-1]
