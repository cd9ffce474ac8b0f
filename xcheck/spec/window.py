"""A search may draw a window of small batches before it judges the first. Caches must outlast that."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from xcheck.spec.case import Batch
from xcheck.spec.vocabulary import SIZES

LONGEST_WINDOW = 32  # batches
MOST_DRAWN = 2 * LONGEST_WINDOW  # to fill one, since some are drawn and then dropped

Function = TypeVar("Function", bound=Callable[..., Any])


def is_small(batch: Batch) -> bool:
    return batch.elements <= SIZES[3] * len(batch) and not batch.huge


def cached_until_judged(function: Function) -> Function:
    """For a function of a batch. A large batch ends its window, so only one of those is kept."""
    of_small, of_large = lru_cache(MOST_DRAWN)(function), lru_cache(1)(function)

    @wraps(function)
    def cached(batch: Batch, *others: Any) -> Any:
        return (of_small if is_small(batch) else of_large)(batch, *others)

    return cast(Function, cached)
