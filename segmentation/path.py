"""The shortest path through the cut points of a list, which is its best segmentation."""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple


class Edge(NamedTuple):
    """An interval between two cut points."""

    start: int
    end: int
    weight: float
    is_record: bool = True  # otherwise it is left out, as headings and advertisements are


def shortest_path(size: int, edges_from: Callable[[int], Iterable[Edge]]) -> list[Edge]:
    """From cut point 0 to cut point `size`. Edges lead forwards, and some path must reach the end."""
    distances = [0.0] + [inf] * size
    arrivals: dict[int, Edge] = {}
    for start in range(size):
        if distances[start] < inf:
            for edge in edges_from(start):
                if distances[start] + edge.weight < distances[edge.end]:
                    distances[edge.end] = distances[start] + edge.weight
                    arrivals[edge.end] = edge
    path = []
    while size:
        path.append(arrivals[size])
        size = path[-1].start
    return path[::-1]
