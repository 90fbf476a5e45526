"""Saving a change to one product, together with what follows from it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from rightpack.domain.catalogue import Reference
from rightpack.domain.people import Person
from rightpack.station.barring import apply_kept_rows
from rightpack.station.catalogue.open_checks import touched_checks
from rightpack.station.catalogue.standing import assess_product
from rightpack.store.catalogue.changes import write_draft
from rightpack.store.catalogue.drafts import ProductDraft, ReferenceDraft
from rightpack.store.store import Store


@dataclass(frozen=True, slots=True)
class Saved:
    references: Sequence[Reference]  # all of the product's, as they now are
    warnings: Sequence[str] = ()  # of the open checks that it touches

    def of(self, draft: ReferenceDraft) -> Reference:
        return next(each for each in self.references if each.id == draft.id)


class _RehearsedError(Exception):
    """Takes a dry run's transaction back."""


def save(
    store: Store, product: ProductDraft, action: str, by: Person, reason: str = "", dry_run: bool = False
) -> Saved:
    """Assesses and saves the draft, and warns of the open checks that it touches.

    Without a change, nothing is recorded.
    """
    saved = Saved(product.before)
    if product.is_changed:
        assess_product(product, by.name, reason)
    if product.is_changed:
        with suppress(_RehearsedError), store.write() as connection:
            after = write_draft(connection, product, action, by, reason)
            apply_kept_rows(connection, after, by)
            saved = Saved(after, list(touched_checks(connection, after)) if product.before else ())
            if dry_run:
                raise _RehearsedError
    return saved
