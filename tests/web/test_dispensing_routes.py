"""A pack's unit and controlled drugs, over HTTP."""


def test_a_pharmacist_enrols_and_corrects_both(client, as_role):
    def edit(role, **sent):
        return client.post("/api/product/edit?product_id=SYRUP", json=sent, headers=as_role[role])

    said = {"product_id": "SYRUP", "name": "Syrup", "gtin": "96385074", "unit": "mL", "controlled": True}
    reference = client.post("/api/references", params=said, headers=as_role["pharmacist"]).json()["reference"]
    assert (reference["unit"], reference["controlled"]) == ("ml", True)
    assert edit("operator", controlled=False).status_code == 403
    assert edit("pharmacist", units_per_pack=100).json()["controlled"] is True
    product = edit("pharmacist", unit="g", controlled=False).json()
    assert (product["controlled"], product["references"][0]["unit"]) == (False, "g")
