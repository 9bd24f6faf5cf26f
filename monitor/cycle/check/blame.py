"""Finds the pages on which a check raises an error, so that one of them never holds up the others."""

from collections.abc import Callable, Sequence

from monitor.store.pages import PageState


def pages_to_blame(check: Callable[[Sequence[PageState]], object], pages: Sequence[PageState]) -> list[str]:
    """Finds the pages that break a check by halving them. If it breaks with no page at all, the error is raised."""

    def among(some: Sequence[PageState]) -> list[str]:
        try:
            check(some)
        except Exception:  # noqa: BLE001
            half = len(some) // 2
            return among(some[:half]) + among(some[half:]) if half else [state.url for state in some]
        return []

    check([])
    return among(pages)
