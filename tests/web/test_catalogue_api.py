import numpy as np
import pytest

from rightpack.imaging.read import encode_jpeg
from tests.web.rig import GTIN, STRANGER, photo, wait_until

BLANK = encode_jpeg(np.full((60, 80, 3), 128, np.uint8))


def found(client, **query):
    return [each["id"] for each in client.get("/api/products", params=query).json()["products"]]


def test_a_product_from_its_first_photo_to_its_retirement(client):
    product = {"product_id": "C/1"}
    enrolled = client.post("/api/references", params={**product, "name": "Gamma 1 mg"}, content=BLANK).json()
    assert enrolled["reference"]["problem"] and "Retake" in enrolled["advice"][0]
    assert found(client, attention=True) == ["C/1"]

    marks = [{"corners": [[5, 5], [70, 5], [70, 15], [5, 15]], "role": "name"}]
    marked = client.put(f"/api/references/{enrolled['reference']['id']}/marks", json=marks).json()
    assert (marked["reference"]["problem"], marked["survey"]["marked_by"]) == (None, "local")
    assert "10 pixels high" in marked["advice"][0]
    assert "back" in client.get("/api/product", params=product).json()["advice"][0]

    assert not client.post("/api/product/retire", params=product, json={"reason": "delisted"}).json()["active"]
    assert (found(client), found(client, retired=True)) == (["A", "B"], ["C/1"])


def test_search_and_pages(client):
    assert found(client, search="MG alp") == found(client, search=GTIN[1:]) == ["A"]
    assert found(client, limit=1, offset=1) == ["B"]


def test_a_product_by_its_code_alone(client):
    enrolled = client.post("/api/references", params={"product_id": "BAG", "name": "Saline", "codes": "S1|S2"}).json()
    assert (enrolled["survey"], enrolled["reference"]["codes"]) == (None, ["S1", "S2"])
    assert client.get(f"/api/references/{enrolled['reference']['id']}/thumbnail").status_code == 404


def test_a_list_is_imported_and_reaches_no_other_file(client, tmp_path):
    (outside := tmp_path / "outside.jpg").write_bytes(photo(STRANGER))
    rows = f"product_id,name,image\nC,Gamma,photos\\c.jpg\nD,Delta,{outside}\nE,Epsilon,missing.jpg\n"
    upload = f"/api/imports/{client.post('/api/imports').json()['id']}"
    for path, content in (("stock/list.csv", rows), ("stock/photos/c.jpg", photo(STRANGER))):
        assert client.put(f"{upload}/files", params={"path": path}, content=content).status_code == 204
    assert client.post(f"{upload}/enrol", params={"path": "stock/list.csv"}).status_code == 202

    wait_until(lambda: client.get("/api/imports/latest").json()["stage"] == "done")
    report = client.get("/api/imports/latest").json()["report"]
    assert (report["added"], [each["product_id"] for each in report["refused"]]) == (1, ["D", "E"])
    assert "rightpack-list" not in str(report)
    assert found(client) == ["A", "B", "C"]
    assert client.put(f"{upload}/files", params={"path": "late.jpg"}).status_code == 404


@pytest.mark.parametrize("path", ["../a.jpg", "a\\..\\..\\b.jpg", "{folder}/a.jpg", "C:a.jpg", "", "a\0.jpg"])
def test_an_upload_stays_in_its_folder(client, path, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    upload = client.post("/api/imports").json()["id"]
    answer = client.put(f"/api/imports/{upload}/files", params={"path": path.format(folder=tmp_path)}, content=b"x")
    assert answer.status_code == 400
    assert not list(tmp_path.rglob("*.jpg"))


def test_a_pharmacist_enrols_and_corrects_a_unit_and_a_controlled_status(client, as_role):
    def edit(role, **sent):
        return client.post("/api/product/edit?product_id=SYRUP", json=sent, headers=as_role[role])

    said = {"product_id": "SYRUP", "name": "Syrup", "gtin": "96385074", "unit": "mL", "controlled": True}
    reference = client.post("/api/references", params=said, headers=as_role["pharmacist"]).json()["reference"]
    assert (reference["unit"], reference["controlled"]) == ("ml", True)
    assert edit("operator", controlled=False).status_code == 403
    assert edit("pharmacist", units_per_pack=100).json()["controlled"] is True
    product = edit("pharmacist", unit="g", controlled=False).json()
    assert (product["controlled"], product["references"][0]["unit"]) == (False, "g")
