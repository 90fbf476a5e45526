"""rightpack products: the commands that change one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.catalogue.product_text import BOX, ProductArgument, facts_of, largest_print, open_station, show_areas
from rightpack.cli.options import DEFAULT_STORE, ActorOption, StoreOption, acting
from rightpack.cli.output import BAD_INPUT, counted, say, warn
from rightpack.domain.errors import InputError
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.domain.catalogue import Area, Fact
    from rightpack.station.catalogue.products import Product

ReferenceOption = Annotated[int | None, typer.Option(help="One of its references, as `products show` numbers them.")]
ReasonOption = Annotated[str, typer.Option(help="Why, for the record.")]


def register(products: typer.Typer) -> None:
    for command in (approve, reject, unapprove, edit, photo, retire, restore, mark):
        products.command()(command)


def approve(
    product_id: ProductArgument,
    reason: ReasonOption,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    overrule: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The photo's text that contradicts the name, to approve it still."),
    ] = None,
    shows: Annotated[
        str | None,
        typer.Option(metavar="FACTS", help='What this face shows: any of name, strength and count, or "none".'),
    ] = None,
    by: ActorOption = None,
) -> None:
    """Vouch that a product's waiting photos are of it, where their print could not settle that."""
    with open_station(store) as station:
        person = acting(by, Role.PHARMACIST)
        facts = None if shows is None else _facts(shows)
        approved = station.approve(
            product_id, reason, reference_id=reference, overrule=overrule, shows=facts, by=person
        )
        product = station.product(product_id)
        surveys = [station.store.catalogue.survey(each.id) for each in approved]
    for each, survey in zip(approved, surveys, strict=True):
        overruled = f', though its photo shows "{each.contradicting_text}"' if each.contradicting_text else ""
        say(f"Reference {each.id} is approved as {each.product_name}{overruled}. {largest_print(survey)}")
    if approved:
        say("To see the photos, use `products show --photos DIR`. `products unapprove` takes an approval back.")
    else:
        say(f"Nothing of {product.id} waits for approval.")
    _warn_of(product)


def reject(
    product_id: ProductArgument,
    reason: ReasonOption,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    by: ActorOption = None,
) -> None:
    """Retire a waiting photo that is not of its product. `restore --reference` undoes it."""
    with open_station(store) as station:
        rejected = station.reject(product_id, reason, reference_id=reference, by=acting(by, Role.PHARMACIST))
        say(f"Reference {rejected.id} is rejected.")
        _conclude(station.product(product_id))


def unapprove(
    product_id: ProductArgument,
    reason: ReasonOption,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    by: ActorOption = None,
) -> None:
    """Withdraw an approval, so that the photo waits again."""
    with open_station(store) as station:
        station.unapprove(product_id, reason, reference_id=reference, by=acting(by, Role.PHARMACIST))
        _conclude(station.product(product_id))


def edit(
    product_id: ProductArgument,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    name: Annotated[str | None, typer.Option(help="Its photos are held against the new name.")] = None,
    printed_name: Annotated[str | None, typer.Option(help="The name on the pack, where that differs.")] = None,
    gtin: Annotated[str | None, typer.Option(help="The pack's barcode number.")] = None,
    codes: Annotated[str | None, typer.Option(help="Other identifiers, separated by |.")] = None,
    units_per_pack: Annotated[int | None, typer.Option(min=0, help="Tablets, or other units, in the pack.")] = None,
    unit: Annotated[str | None, typer.Option(help="What those units are, such as ml.")] = None,
    controlled: Annotated[
        bool | None, typer.Option("--controlled/--not-controlled", help="Whether its orders need a second person.")
    ] = None,
    reason: ReasonOption = "",
    by: ActorOption = None,
) -> None:
    """Correct a product's name or a pack's numbers. An empty text, or 0 units, erases one."""
    if (name, printed_name, gtin, codes, units_per_pack, unit, controlled) == (None,) * 7:
        raise InputError("give --name, --printed-name, --gtin, --codes, --units-per-pack, --unit or --controlled")
    with open_station(store) as station:
        product = station.edit(
            product_id,
            reason,
            name=name,
            printed_name=printed_name,
            gtin=gtin,
            codes=None if codes is None else [codes],
            units_per_pack=units_per_pack,
            unit=unit,
            controlled=controlled,
            reference_id=reference,
            by=acting(by, Role.PHARMACIST),
        )
        _conclude(product)


def photo(
    product_id: ProductArgument,
    image: Annotated[Path, typer.Argument(help="The new photo.")],
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    reason: ReasonOption = "",
    by: ActorOption = None,
) -> None:
    """Replace a product's photo. The old one stays in use until the new one confirms."""
    with open_station(store) as station:
        station.replace_photo(product_id, image, reason, reference_id=reference, by=acting(by, Role.PHARMACIST))
        _conclude(station.product(product_id))


def retire(
    product_id: ProductArgument,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    reason: ReasonOption = "",
    in_error: Annotated[
        bool, typer.Option("--in-error", help="It was entered by mistake, and shall not hold up its look-alikes.")
    ] = False,
    by: ActorOption = None,
) -> None:
    """Stop confirming a product, or one reference of it. Its records stay, and only `restore` brings it back."""
    from rightpack.station.catalogue.retiring import retire

    with open_station(store) as station:
        retire(station.store, product_id, reason, acting(by, Role.PHARMACIST), reference, in_error)
        product = station.product(product_id)
    if reference is None:
        say(f"{product.id} is retired.")
    elif product.active:
        left = counted(len(product.active_references), "reference")
        say(f"Reference {reference} is retired; {product.id} has {left} left.")
    else:
        warn(f"Reference {reference} was the last of {product.id}, so the product is retired.")


def restore(
    product_id: ProductArgument,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    reason: ReasonOption = "",
    by: ActorOption = None,
) -> None:
    """Bring back a retired product, or one retired reference of it."""
    with open_station(store) as station:
        _conclude(station.restore(product_id, reason, reference_id=reference, by=acting(by, Role.PHARMACIST)))


def mark(
    product_id: ProductArgument,
    store: StoreOption = DEFAULT_STORE,
    reference: ReferenceOption = None,
    name: Annotated[list[str] | None, typer.Option(metavar=BOX, help="A line of the name, in pixels.")] = None,
    strength: Annotated[list[str] | None, typer.Option(metavar=BOX, help="A line with the strength.")] = None,
    detail: Annotated[list[str] | None, typer.Option(metavar=BOX, help="Form, pack count or maker.")] = None,
    variable: Annotated[list[str] | None, typer.Option(metavar=BOX, help="Lot, expiry or price.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the marks.")] = False,
    by: ActorOption = None,
) -> None:
    """Say where a photo's print is. Options may be repeated, and replace all earlier marks."""
    boxes = {"name": name, "strength": strength, "detail": detail, "variable": variable}
    areas = [_area(role, box) for role, given in boxes.items() for box in given or ()]
    if bool(areas) == clear:
        raise InputError("give either areas (--name, --strength, --detail, --variable) or --clear")
    with open_station(store) as station:
        product = station.product(product_id)
        ids = [each.id for each in product.active_references if each.photo_sha256 and reference in (None, each.id)]
        if len(ids) > 1:
            raise InputError(f"{product.id} has several photos: choose one of {ids} with --reference")
        if not ids:
            raise InputError(f"{product.id} has no such photo in use: see rightpack products show")
        marked = station.mark(ids[0], areas, by=acting(by, Role.PHARMACIST))
        show_areas(area for area in station.store.catalogue.survey(marked.id).areas if area.role.identifying)
    if marked.problem:
        warn(f"Reference {marked.id} confirms nothing: {marked.problem}")
        raise typer.Exit(BAD_INPUT)


def _facts(text: str) -> list["Fact"]:
    from rightpack.domain.catalogue import Fact

    try:
        return [Fact(word) for word in text.lower().replace(",", " ").split() if word != "none"]
    except ValueError:
        raise InputError(f'--shows {text}: write any of name, strength and count, or "none"') from None


def _area(role: str, box: str) -> "Area":
    from rightpack.domain.catalogue import Area, AreaRole

    try:
        left, top, right, bottom = map(float, box.split(","))
    except ValueError:
        raise InputError(f"--{role} {box}: write four numbers, {BOX}") from None
    if not (left < right and top < bottom):
        raise InputError(f"--{role} {box}: RIGHT must exceed LEFT, and BOTTOM must exceed TOP")
    return Area(((left, top), (right, top), (right, bottom), (left, bottom)), AreaRole(role))


def _conclude(product: "Product") -> None:
    say(f"{product.id}  {product.name}", "bold")
    for reference in product.active_references:
        say(f"Reference {reference.id}: {facts_of(reference)}")
    _warn_of(product)


def _warn_of(product: "Product") -> None:
    from rightpack.station.catalogue.advice import lack_advice

    for reference in product.active_references:
        if reference.problem:
            warn(f"Reference {reference.id} confirms nothing: {reference.problem}")
        elif reference.lacks:
            warn(f"Reference {reference.id}: {lack_advice(reference)} If it does, say so with approve --shows.")
    for text in product.warnings:
        warn(f"Warning: {text}")
