"""What would make a product's references confirm more of its packs."""

from collections.abc import Iterator, Sequence

from rightpack.domain.catalogue import Area, Fact, Kind, Reference, Survey
from rightpack.imaging import geometry
from rightpack.station.catalogue.products import Product
from rightpack.store.store import Store

_SMALL_LINE_PX = 16  # below it a pack count is often misread


def photo_advice(store: Store, reference: Reference, survey: Survey) -> Iterator[str]:
    if reference.awaits_approval:
        yield "If the photo is of this product, approve it. If not, correct the product or reject the photo."
    elif reference.problem:
        yield "Retake it sharp, whole and without glare."
        return
    elif reference.lacks:
        yield lack_advice(reference)
    heights_px = [min(geometry.sides(area.corners)) for area in survey.areas if area.role.identifying]
    if heights_px and min(heights_px) < _SMALL_LINE_PX:
        yield f"Its smallest identifying line is only {min(heights_px):.0f} pixels high. A closer photo would be surer."
    if lines := unprotected(store, reference):
        yield unprotected_advice(lines)
    if not survey.intact:
        yield "The sheet looks cut or used. Only a photo of a whole sheet lets the station tell that one is whole."


def lack_advice(reference: Reference) -> str:
    missing = Fact.in_words(reference.lacks)
    return f"This face does not seem to show the {missing}, so it confirms only with another view or a code."


def unprotected(store: Store, reference: Reference) -> list[Area]:
    from rightpack.recognition.unprotected import unprotected_print  # slow to import

    return unprotected_print(store.catalogue, store.cache_dir, reference)


def unprotected_advice(lines: Sequence[Area]) -> str:
    read = list(dict.fromkeys(f'"{area.text.strip()}"' for area in lines if area.text.strip()))
    listed = ", ".join([*read, *["print that could not be read"] * any(not area.text.strip() for area in lines)])
    return f"Too small or poor in this photo to be protected: {listed}. A closer photo would mend that."


def view_advice(product: Product) -> Iterator[str]:
    references = product.active_references
    if not references:
        return
    kinds = [reference.kind for reference in references if reference.photo_sha256 and not reference.problem]
    if not any(reference.photo_sha256 for reference in references):
        yield "It is known by its code alone. With a photo, its print is checked too."
    if kinds.count(Kind.CARTON) == 1:
        yield "Add the carton's back, and any other face that may lie upward."
    if Kind.BLISTER in kinds and Kind.CARTON not in kinds:
        yield "If it also goes out in its carton, add a photo of that."
    if not any(reference.gtin or reference.codes for reference in references):
        yield "With its GTIN, a barcode can stand in for print that is hidden."
    if not any(reference.units_per_pack for reference in references):
        yield "Without its units per pack, an order for a number of tablets needs a count by hand."
