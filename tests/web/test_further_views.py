"""Several photos or frames of one pack, over HTTP and on the page."""

import numpy as np
import pytest
from playwright.sync_api import expect

from rightpack.domain.errors import ConflictError
from rightpack.imaging.read import encode_jpeg
from tests.web.browsing import chromium, show  # noqa: F401
from tests.web.rig import (
    ALPHA,
    BETA,
    LOCAL,
    LOOKALIKE,
    SMUDGED,
    Plate,
    frame,
    photo,
    place_order,
    services_for,
    wait_until,
)


def first(client, order, colour=SMUDGED):
    return client.post("/api/scans/photo", params=order, content=photo(colour)).json()["packs"][0]


def again(client, order, content, **options):
    return client.post("/api/scans/again", params={**order, "pack_number": 1}, content=content, **options)


def test_a_further_photo_settles_an_unclear_pack_and_the_record_names_both(client, services):
    order = place_order(services, "A,1")
    unclear = first(client, order)
    assert (unclear["doubt"], unclear["may_see_again"]) == ("unclear", True)
    answers = [again(client, order, photo(ALPHA, 200), headers={"Idempotency-Key": "k"}).json() for _ in range(2)]
    (pack,) = answers[1]["check"]["packs"]
    assert (answers[1]["check"]["status"], pack["views"], pack["basis"]) == ("complete", 2, "print")
    assert pack["view_sha256s"] == [unclear["photo_sha256"], pack["photo_sha256"]]
    report = client.get("/api/check/report", params=order).text
    assert all(sha256 in report for sha256 in pack["view_sha256s"])
    assert client.post("/api/scans/photo", params=order, content=photo(ALPHA, 200)).status_code == 409


@pytest.mark.parametrize(
    "earlier", [[LOOKALIKE], [SMUDGED, LOOKALIKE], [SMUDGED] * 5], ids=["differs", "later", "spent"]
)
def test_no_photo_wears_a_difference_or_a_lasting_doubt_through(client, services, earlier):
    order = place_order(services, "A,1")
    first(client, order, earlier[0])
    for place, colour in enumerate(earlier[1:]):
        assert again(client, order, photo(colour, 160 + 10 * place)).status_code == 200
    assert again(client, order, photo(ALPHA, 220)).status_code == 409
    assert services.checks.view("O/1").packs[0].product_id is None


def test_a_further_photo_must_be_new_and_show_one_pack(client, services):
    order = place_order(services, "A,1")
    first(client, order)
    two = encode_jpeg(np.hstack([frame(ALPHA), frame(BETA)]))
    assert [again(client, order, each).status_code for each in (photo(SMUDGED), two, photo(), b"x")] == [
        409,
        *[400] * 3,
    ]


@pytest.mark.parametrize(("colours", "product_id"), [([SMUDGED, ALPHA], "A"), ([ALPHA, LOOKALIKE], None)])
def test_several_files_are_views_of_one_pack(client, colours, product_id):
    files = [("photo", photo(colour, 150 + 30 * place)) for place, colour in enumerate(colours)]
    (pack,) = client.post("/api/scans/views", files=files).json()["packs"]
    assert (pack["product_id"], pack["views"], pack["photo_sha256"]) == (product_id, 2, pack["view_sha256s"][1])


@pytest.mark.parametrize("sent", [{"files": [("photo", b"x")] * 6}, {"files": [("photo", b"x")]}, {"content": b"x"}])
def test_a_bad_form_is_refused_with_its_cause(client, sent):
    answer = client.post("/api/scans/views", **sent)
    assert (answer.status_code, bool(answer.json()["error"])) == (400, True)


def test_the_page_offers_another_photo_of_an_unclear_pack(show, station):  # noqa: F811
    services = services_for(station)
    place_order(services, "A,1")
    services.workstation.call_up("O/1", LOCAL)
    page = show(services, "")
    as_file = lambda data: {"name": "pack.jpg", "mimeType": "image/jpeg", "buffer": data}  # noqa: E731
    page.locator(".stage input[type=file]").set_input_files(as_file(photo(SMUDGED)))
    expect(page.locator(".verdict h1")).to_have_text("Unclear")
    page.locator(".verdict input[type=file]").set_input_files(as_file(photo(ALPHA, 200)))
    expect(page.locator(".verdict h1")).to_have_text("Confirmed")


def test_the_page_says_what_to_do_and_a_finish_refers_the_pack(show, station):  # noqa: F811
    with Plate() as plate:
        services = services_for(station, plate.source)
        place_order(services, "A,1")
        services.workstation.call_up("O/1", LOCAL)
        page = show(services, "")
        wait_until(lambda: services.workstation.camera.view().frame_number > 3)
        plate.colour = SMUDGED
        expect(page.locator(".verdict h1")).to_have_text("Move it a little")
        assert services.checks.view("O/1").packs == ()
        with pytest.raises(ConflictError):
            services.workstation.finish("O/1", LOCAL, short_reason="none left")
        expect(page.locator(".verdict h1")).to_have_text("Unclear")
