"""Where the pockets of a sheet's reference are, and a pharmacist's word on that."""

from rightpack.domain.catalogue import Kind, Reference
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person
from rightpack.domain.picture import Quad
from rightpack.recognition.blister.grid import MOST_POCKETS
from rightpack.recognition.blister.layout import GridChoice, SheetLayout, sheet_layout
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.station.catalogue.products import changed_meanwhile, chosen_in_use, draft_to_change
from rightpack.station.catalogue.saving import save
from rightpack.store.store import Store


def pockets_of(store: Store, reference_id: int, choice: GridChoice | None = None) -> SheetLayout:
    """The layout that is in use, or the one that a correction would give. Nothing is changed."""
    return _layout(store, store.catalogue.reference(reference_id), choice)


def confirm_pockets(
    store: Store, reference_id: int, by: Person, choice: GridChoice | None = None, revision: int | None = None
) -> SheetLayout:
    """Vouches for the layout that `pockets_of` gives. `revision` is the reference's, as it was shown."""
    reference = store.catalogue.reference(reference_id)
    layout = _layout(store, reference, choice)
    _save(store, reference, layout.pockets, "pockets_confirmed", by, revision)
    return pockets_of(store, reference_id)


def withdraw_pockets(store: Store, reference_id: int, by: Person) -> SheetLayout:
    """The pockets are proposed from the photo again."""
    _save(store, store.catalogue.reference(reference_id), (), "pockets_withdrawn", by)
    return pockets_of(store, reference_id)


def _layout(store: Store, reference: Reference, choice: GridChoice | None) -> SheetLayout:
    if reference.kind is not Kind.BLISTER or not reference.photo_sha256:
        raise ConflictError("only the photo of a blister has pockets")
    if layout := sheet_layout(Shelf(store.catalogue, store.cache_dir).read_face(reference), choice):
        return layout
    raise ConflictError(
        f"cut pieces are counted only if the sheet's units per pack are given, and at most {MOST_POCKETS}"
    )


def _save(
    store: Store, reference: Reference, pockets: tuple[Quad, ...], action: str, by: Person, revision: int | None = None
) -> None:
    product = draft_to_change(store, reference.product_id, by)
    if reference not in product.before or revision not in (None, reference.revision):
        raise changed_meanwhile(product)
    (draft,) = chosen_in_use(product, reference.id)
    draft.pockets = pockets
    save(store, product, action, by)
