"""Three ways to put a set's queries to a method."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rightpack.domain.catalogue import Catalogue
from rightpack.evaluation.answers import QueryResult, ask
from rightpack.evaluation.methods import build_method
from rightpack.evaluation.queries import Query
from rightpack.evaluation.withheld import WithheldCatalogue, enrolled_products


def as_enrolled(method: str, catalogue: Catalogue, cache_dir: Path, queries: Sequence[Query]) -> Iterator[QueryResult]:
    recogniser = build_method(method, catalogue, cache_dir)
    return (ask(recogniser, query) for query in queries)


def own_product_withheld(method: str, catalogue: Catalogue, queries: Sequence[Query]) -> Iterator[QueryResult]:
    """Each query is tried as if its products had never been enrolled, so every confirmation is wrong."""
    view = WithheldCatalogue(catalogue)
    with TemporaryDirectory(prefix="rightpack-", ignore_cleanup_errors=True) as cache_dir:
        recogniser = build_method(method, view, Path(cache_dir))
        for query in sorted(queries, key=lambda query: sorted(query.product_ids)):  # few changes to catch up with
            view.withhold(query.product_ids)
            yield ask(recogniser, replace(query, product_ids=()))


def within_an_order(
    method: str, catalogue: Catalogue, cache_dir: Path, queries: Sequence[Query], order_size: int
) -> Iterator[QueryResult]:
    """Pujol et al.'s own mode, which looks only among the products of an order.

    The order holds the query's products, and others at random. A pack that is not enrolled was picked in mistake for
    something: its order holds the product that it most resembles.
    """
    from rightpack.papers.pujol.recogniser import PujolRecogniser

    recogniser = build_method(method, catalogue, cache_dir)
    assert isinstance(recogniser, PujolRecogniser)
    products = enrolled_products(catalogue)
    rng = random.Random(0)
    for query in queries:
        order = set(query.product_ids) or {
            candidate.product_id for pack in ask(recogniser, query).packs for candidate in pack.candidates[:1]
        }
        others = [other for other in rng.sample(products, min(order_size, len(products))) if other not in order]
        order.update(others[: max(0, order_size - len(order))])
        yield ask(recogniser.among(order), query)
