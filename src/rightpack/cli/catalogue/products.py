"""rightpack products"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.catalogue import learnt_views, product_changes
from rightpack.cli.catalogue.product_text import ProductArgument, facts_of, open_station, show_areas
from rightpack.cli.options import DEFAULT_STORE, JsonOption, StoreOption
from rightpack.cli.output import counted, plain, print_json, say, show_table
from rightpack.domain.errors import InputError

if TYPE_CHECKING:
    from rightpack.station.catalogue.products import Product

products = typer.Typer(help="List, show, approve, correct and retire the enrolled products.")
product_changes.register(products)
learnt_views.register(products)


def register(app: typer.Typer) -> None:
    app.add_typer(products, name="products")


@products.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, store: StoreOption = DEFAULT_STORE, json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_products(store=store, json=json)
    elif any(getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE" for name in context.params):
        raise InputError(f"put the options after {context.invoked_subcommand}")


@products.command("list")
def list_products(
    search: Annotated[str, typer.Argument(help="A scan, or words of the id, the name or a code.")] = "",
    store: StoreOption = DEFAULT_STORE,
    retired: Annotated[bool, typer.Option("--retired", help="Include retired products.")] = False,
    attention: Annotated[
        bool, typer.Option("--attention", help="Only those that need a look, with the cause.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """List the products."""
    from rightpack.station.catalogue.products import load_products, search_products

    with open_station(store) as station:
        ids = search_products(station.store, search, retired=None if retired else False, attention=attention)
        found = load_products(station.store, ids)
    if json:
        for product in found:
            print_json(_product_json(product))
        return
    if found:
        rows = [
            (each.id, each.name, len(each.active_references), (_causes if attention else _status)(each))
            for each in found
        ]
        show_table(("Product", "Name", "References", "Needs attention" if attention else "Status"), rows)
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
    from rightpack.station.catalogue.advice import unprotected, unprotected_advice

    with open_station(store) as station:
        product, catalogue = station.product(product_id), station.store.catalogue
        surveys = {each.id: catalogue.survey(each.id) for each in product.active_references if each.photo_sha256}
        poor = {each.id: unprotected(station.store, each) for each in product.active_references if each.id in surveys}
        for reference in product.active_references:
            if photos and reference.photo_sha256:
                photos.mkdir(parents=True, exist_ok=True)
                picture = decode_picture(catalogue.photo(reference.photo_sha256), "the stored photo")
                (photos / f"reference-{reference.id}.jpg").write_bytes(encode_jpeg(picture))
    if json:
        surveyed = {key: {**asdict(each), "unprotected": list(map(asdict, poor[key]))} for key, each in surveys.items()}
        print_json({**_product_json(product), "surveys": surveyed})
        return
    say(plain(f"{product.id}  {product.name}  ", "bold") + plain(_status(product)))
    for text in product.warnings:
        say(f"Warning: {text}", "yellow")
    for reference in product.references:
        say(f"\nReference {reference.id}: {facts_of(reference)}")
        for view in reference.learnt_views:
            say(learnt_views.view_text(view))
        if survey := surveys.get(reference.id):
            say(f"Photo {reference.photo_sha256}" + (f", marked by {survey.marked_by}" if survey.marked_by else ""))
            if reference.problem:
                say(f"Confirms nothing: {reference.problem}", "yellow")
            show_areas(survey.areas)
            if poor[reference.id]:
                say(unprotected_advice(poor[reference.id]), "yellow")


def _status(product: "Product") -> object:
    if not product.active:
        return plain("retired", "dim")
    if any(each.awaits_approval for each in product.references):
        return plain("needs attention: approval", "yellow")
    return plain("needs attention", "yellow") if product.needs_attention else "in use"


def _causes(product: "Product") -> str:
    problems = (each.problem for each in product.active_references if each.problem)
    return "; ".join(dict.fromkeys((*problems, *product.warnings)))


def _product_json(product: "Product") -> dict[str, object]:
    return {
        "product_id": product.id,
        "name": product.name,
        "active": product.active,
        "controlled": product.controlled,
        "revision": product.revision,
        "warnings": product.warnings,
        "references": [asdict(reference) for reference in product.references],
    }
