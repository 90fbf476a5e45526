"""rightpack products"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.output import BAD_INPUT, counted, plain, print_json, say, show_table, warn
from rightpack.domain.errors import InputError
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.domain.catalogue import Area, Reference
    from rightpack.station.products import Product
    from rightpack.station.station import Station

ProductArgument = Annotated[str, typer.Argument(help="The product's id.")]
ReferenceOption = Annotated[int | None, typer.Option(help="One of its references, as `products show` numbers them.")]
_BOX = "LEFT,TOP,RIGHT,BOTTOM"

products = typer.Typer(help="List, show, retire and mark the enrolled products.")


def register(app: typer.Typer) -> None:
    app.add_typer(products, name="products")


def _open(store: str) -> "Station":
    from rightpack.station.station import Station

    return Station(store, create=False)


@products.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, store: StoreOption = DEFAULT_STORE, json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_products(store=store, json=json)
    elif any(getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE" for name in context.params):
        raise InputError(f"put the options after {context.invoked_subcommand}")


@products.command("list")
def list_products(
    search: Annotated[str, typer.Argument(help="Words of the id, the name or a code.")] = "",
    store: StoreOption = DEFAULT_STORE,
    retired: Annotated[bool, typer.Option("--retired", help="Include retired products.")] = False,
    attention: Annotated[
        bool, typer.Option("--attention", help="Only those with a photo that confirms nothing.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """List the products."""
    with _open(store) as station:
        found = [each for each in station.products(search, retired) if each.needs_attention or not attention]
    if json:
        for product in found:
            print_json(_product_json(product))
        return
    if found:
        rows = [(each.id, each.name, len(each.active_references), _status(each)) for each in found]
        show_table(("Product", "Name", "References", "Status"), rows)
    say(counted(len(found), "product"))


@products.command()
def show(
    product_id: ProductArgument,
    store: StoreOption = DEFAULT_STORE,
    photos: Annotated[Path | None, typer.Option(metavar="DIR", help="Save its upright photos in this folder.")] = None,
    json: JsonOption = False,
) -> None:
    """Show a product's references, and the print that is checked on each."""
    from rightpack.imaging.read import decode_picture, encode_jpeg

    with _open(store) as station:
        product, catalogue = station.product(product_id), station.store.catalogue
        surveys = {each.id: catalogue.survey(each.id) for each in product.active_references if each.photo_sha256}
        for reference in product.active_references:
            if photos and reference.photo_sha256:
                photos.mkdir(parents=True, exist_ok=True)
                picture = decode_picture(catalogue.photo(reference.photo_sha256), "the stored photo")
                (photos / f"reference-{reference.id}.jpg").write_bytes(encode_jpeg(picture))
    if json:
        print_json({**_product_json(product), "surveys": {key: asdict(each) for key, each in surveys.items()}})
        return
    say(plain(f"{product.id}  {product.name}  ", "bold") + plain(_status(product)))
    for reference in product.references:
        say(f"\nReference {reference.id}: {_facts(reference)}")
        if survey := surveys.get(reference.id):
            say(f"Photo {reference.photo_sha256}" + (f", marked by {survey.marked_by}" if survey.marked_by else ""))
            if survey.problem:
                say(f"Confirms nothing: {survey.problem}", "yellow")
            show_table(("Print", "Reads", _BOX.title()), [(each.role, each.text, _box(each)) for each in survey.areas])


@products.command()
def retire(
    product_id: ProductArgument,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    reason: Annotated[str, typer.Option(help="Why, for the record.")] = "",
    by: ActorOption = None,
) -> None:
    """Stop recognising a product, or one reference of it. Its records stay, and enrolling it brings it back."""
    from rightpack.station.products import retire

    with _open(store) as station:
        product = retire(station.store, product_id, reason, acting(by, Role.PHARMACIST), reference)
    left = counted(len(product.active_references), "reference")
    say(
        f"Reference {reference} is retired; {product.id} has {left} left." if reference else f"{product.id} is retired."
    )


@products.command()
def mark(
    product_id: ProductArgument,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    name: Annotated[list[str] | None, typer.Option(metavar=_BOX, help="A line of the name, in pixels.")] = None,
    strength: Annotated[list[str] | None, typer.Option(metavar=_BOX, help="A line with the strength.")] = None,
    detail: Annotated[list[str] | None, typer.Option(metavar=_BOX, help="Form, pack count or maker.")] = None,
    variable: Annotated[list[str] | None, typer.Option(metavar=_BOX, help="Lot, expiry or price.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the marks.")] = False,
    by: ActorOption = None,
) -> None:
    """Say where a photo's identifying print is. Options may be repeated, and replace all earlier marks."""
    boxes = {"name": name, "strength": strength, "detail": detail, "variable": variable}
    areas = [_area(role, box) for role, given in boxes.items() for box in given or ()]
    if bool(areas) == clear:
        raise InputError("give either areas (--name, --strength, --detail, --variable) or --clear")
    with _open(store) as station:
        product = station.product(product_id)
        ids = [each.id for each in product.active_references if each.photo_sha256 and reference in (None, each.id)]
        if len(ids) > 1:
            raise InputError(f"{product.id} has several photos: choose one of {ids} with --reference")
        if not ids:
            raise InputError(f"{product.id} has no such photo in use: see rightpack products show")
        marked = station.mark(ids[0], areas, by=acting(by, Role.PHARMACIST))
        checked = [area for area in station.store.catalogue.survey(marked.id).areas if area.role.identifying]
    show_table(("Print", "Reads", _BOX.title()), [(area.role, area.text, _box(area)) for area in checked])
    if marked.problem:
        warn(f"Reference {marked.id} confirms nothing: {marked.problem}")
        raise typer.Exit(BAD_INPUT)


def _area(role: str, box: str) -> "Area":
    from rightpack.domain.catalogue import Area, AreaRole

    try:
        left, top, right, bottom = map(float, box.split(","))
    except ValueError:
        raise InputError(f"--{role} {box}: write four numbers, {_BOX}") from None
    if not (left < right and top < bottom):
        raise InputError(f"--{role} {box}: RIGHT must exceed LEFT, and BOTTOM must exceed TOP")
    return Area(((left, top), (right, top), (right, bottom), (left, bottom)), AreaRole(role))


def _box(area: "Area") -> str:
    xs, ys = zip(*area.corners, strict=True)
    return f"{min(xs):.0f},{min(ys):.0f},{max(xs):.0f},{max(ys):.0f}"


def _status(product: "Product") -> object:
    if not product.active:
        return plain("retired", "dim")
    return plain("needs attention", "yellow") if product.needs_attention else "in use"


def _facts(reference: "Reference") -> str:
    facts = (
        not reference.active and "retired",
        reference.kind,
        not reference.photo_sha256 and "by code alone",
        reference.gtin and f"GTIN {reference.gtin}",
        reference.codes and f"codes {' | '.join(reference.codes)}",
        reference.units_per_pack and f"{counted(reference.units_per_pack, 'unit')} a pack",
    )
    return ", ".join(str(fact) for fact in facts if fact)


def _product_json(product: "Product") -> dict[str, object]:
    references = [asdict(reference) for reference in product.references]
    return {"product_id": product.id, "name": product.name, "active": product.active, "references": references}
