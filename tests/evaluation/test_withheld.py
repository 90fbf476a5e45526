from rightpack.evaluation.withheld import WithheldCatalogue, enrolled_products
from tests.catalogues import add_product


def test_withholding_reads_as_retiring_and_leaves_the_store_alone(store):
    for product_id in "AAB":
        add_product(store, product_id, f"Product {product_id}")
    view = WithheldCatalogue(store.catalogue)

    def changes(withheld):
        before = view.revision()
        view.withhold(withheld)
        return [(reference.product_id, reference.active) for reference in view.references(before)]

    assert changes({"A"}) == [("A", False), ("A", False)]
    assert changes({"A"}) == []
    assert changes({"B"}) == [("A", True), ("A", True), ("B", False)]
    assert (enrolled_products(view), enrolled_products(store.catalogue)) == (["A"], ["A", "B"])
    assert view.identity() != store.catalogue.identity()
