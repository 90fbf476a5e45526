"""A catalogue with some of its products kept from view."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from rightpack.domain.catalogue import Catalogue, Reference, Survey


class WithheldCatalogue:
    """Shows a withheld product as entered in error, and later as enrolled again. The store is never changed."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._revision = catalogue.revision()
        self._references = [reference for reference in catalogue.references() if reference.active]

    def withhold(self, product_ids: Collection[str]) -> None:
        """Withhold just these, and bring back all others."""
        for index, reference in enumerate(self._references):
            active = reference.product_id not in product_ids
            if active != reference.active:
                self._revision += 1
                self._references[index] = replace(
                    reference, active=active, in_error=not active, revision=self._revision
                )

    def identity(self) -> str:
        return f"{self._catalogue.identity()}-withheld"  # its revisions are not the store's

    def revision(self) -> int:
        return self._revision

    def references(self, changed_after: int = 0) -> Sequence[Reference]:
        return [reference for reference in self._references if reference.revision > changed_after]

    def survey(self, reference_id: int) -> Survey:
        return self._catalogue.survey(reference_id)

    def photo(self, sha256: str) -> bytes:
        return self._catalogue.photo(sha256)

    def derived(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        return self._catalogue.derived(keys)

    def save_derived(self, key: str, data: bytes) -> None:
        self._catalogue.save_derived(key, data)


def enrolled_products(catalogue: Catalogue) -> list[str]:
    return list(dict.fromkeys(reference.product_id for reference in catalogue.references() if reference.active))
