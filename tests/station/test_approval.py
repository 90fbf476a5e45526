"""A reference's standing, and a pharmacist's word on it."""

from dataclasses import replace

import numpy as np
import pytest

from rightpack import Area, AreaRole, InputError, Person, Standing
from rightpack.domain.catalogue import Kind, Survey
from rightpack.domain.errors import ConflictError, NotAllowedError
from rightpack.imaging import geometry
from rightpack.station.catalogue.approval import approve
from rightpack.store.catalogue.drafts import PackSize, ProductDraft, SurveyedPhoto
from tests.catalogues import PHARMACIST, add_photo, noise_photo
from tests.printed import face
from tests.stations import entries, named, plain_station

GTIN, OTHER_GTIN = "4006381333931", "96385074"


def test_an_unsettled_photo_confirms_only_once_approved(station, photos):
    photo = photos.of("Losartan", "50 mg")
    reference = station.enroll_photo("A", "Лозартан 50 мг", photo)
    assert (reference.standing, reference.awaits_approval, named(station, photo)) == (Standing.UNSETTLED, True, None)
    with pytest.raises(NotAllowedError):
        station.approve("A", "seen", by=Person("operator"))
    with pytest.raises(InputError, match="reason"):
        station.approve("A", " ")

    (approved,) = station.approve("A", "read by eye", by=PHARMACIST)
    assert (approved.approved_by, approved.revision > reference.revision, named(station, photo)) == (
        "pharmacist",
        True,
        "A",
    )
    assert (entries(station.store)[-1].action, entries(station.store)[-1].reason) == (
        "reference_approved",
        "read by eye",
    )
    assert station.approve("A", "again") == []


def test_a_contradiction_is_overruled_only_by_one_who_has_seen_both_texts(station, photos):
    photo = photos.of("Losartan", "50 mg")
    station.enroll_photo("A", "Losartan 25 mg", photo)
    for overrule in (None, "yes"):
        with pytest.raises(ConflictError, match='"Losartan 25 mg", and its photo shows "50 mg"'):
            station.approve("A", "fine", overrule=overrule)
    assert named(station, photo) is None
    station.approve("A", "the list gives the dose", overrule="50 MG")
    entry = entries(station.store)[-1]
    assert (entry.action, named(station, photo)) == ("contradiction_overruled", "A")
    assert '"contradicting_text":"50 mg"' in entry.details


def test_an_approval_ends_when_the_name_becomes_another_medicines(station, photos):
    station.enroll_photo("A", "Лозартан 50 мг", photo := photos.of("J?o?3?a?p?T?a?H?"))
    station.approve("A", "seen")
    station.edit("A", name="ЛОЗАРТАН 50МГ ТАБ №30", units_per_pack=30)  # noqa: RUF001
    assert named(station, photo) == "A"
    station.edit("A", name="Лозартан 25 мг")
    assert named(station, photo) is None


def test_nobody_approves_what_changed_since_it_was_shown_or_a_photo_of_nothing(station, photos):
    shown = station.enroll_photo("A", "Norvatel 50 mg", photos.of("Losartan", "50 mg"))
    station.edit("A", name="Zembrolin 50 mg")
    with pytest.raises(ConflictError, match="meanwhile"):
        approve(station.store, "A", "seen", PHARMACIST, shown.id, revision=shown.revision)
    station.enroll_photo("B", "Beta", np.full((48, 64, 3), 128, np.uint8))
    with pytest.raises(ConflictError, match="better photo"):
        station.approve("B", "seen")


@pytest.mark.parametrize(
    ("name", "gtin", "standing"),
    [
        ("Лозартан 50 мг", GTIN, Standing.UNSETTLED),
        ("Tegral 50 mg", GTIN, Standing.UNSETTLED),
        ("Losartan 50 mg", GTIN, Standing.AGREES),
        ("Лозартан 50 мг", None, Standing.UNSETTLED),
        ("Losartan 25 mg", GTIN, Standing.CONTRADICTS),
        ("Losartan 50 mg", OTHER_GTIN, Standing.CONTRADICTS),
    ],
)
def test_a_barcode_can_contradict_and_never_settles_a_name(station, photos, name, gtin, standing):
    assert station.enroll_photo("A", name, photos.of("Losartan", "50 mg", barcode=GTIN), gtin=gtin).standing is standing


def test_another_gtin_stops_a_photo_with_a_barcode_even_after_an_approval(station, photos):
    station.enroll_photo("A", "Лозартан", photo := photos.of("Losartan", barcode=GTIN))
    station.approve("A", "seen")
    station.edit("A", gtin=OTHER_GTIN)
    assert named(station, photo) is None
    station.edit("A", gtin=GTIN)
    assert named(station, photo) == "A"


def test_surveys_of_the_first_version_are_judged_from_their_text(store, caplog):
    roles = (AreaRole.NAME, AreaRole.STRENGTH, AreaRole.DETAIL)
    lines = face("Losartan", "50 mg", "30 tablets")
    areas = tuple(
        Area(geometry.as_quad(line.corners), role, line.text) for line, role in zip(lines, roles, strict=True)
    )
    old = Survey(1, Kind.CARTON, areas[0].corners, areas)
    hidden = (replace(areas[0], role=AreaRole.STRENGTH), replace(areas[1], role=AreaRole.VARIABLE))
    stored = {
        "sound": ("Losartan 50 mg", old),
        "count": ("LOSARTAN 50MG TABS 30", replace(old, problem="the strength 30 cannot be located on the pack")),
        "misfiled": ("Valsartan 50 mg", old),
        "marked": ("Losartan 25 mg", replace(old, areas=hidden, marked_by="pharmacist")),
        "blurred": ("Losartan 50 mg", replace(old, problem="the photo shows no pack")),
    }
    for product_id, (name, survey) in stored.items():
        add_photo(store, ProductDraft(product_id, name), SurveyedPhoto(noise_photo(product_id), survey), PackSize())
    assert all(each.problem for each in store.catalogue.references())

    station = plain_station(store, examine=None)
    assert [each.id for each in station.products() if each.needs_attention] == ["blurred", "marked", "misfiled"]
    assert 'misfiled (reference 3): the photo shows "Losartan"' in caplog.text
    assert all(area.role.identifying for area in store.catalogue.survey(4).areas)
    revision = store.catalogue.revision()
    assert plain_station(store).store.catalogue.revision() == revision


def test_an_approval_can_be_withdrawn(station, photos):
    station.enroll_photo("A", "Лозартан 50 мг", photo := photos.of("Losartan", "50 mg"))
    station.approve("A", "seen")
    assert station.unapprove("A", "a slip").awaits_approval
    assert (named(station, photo), entries(station.store)[-1].action) == (None, "approval_withdrawn")


@pytest.mark.parametrize(("barcode", "gtins_left"), [(None, [GTIN.zfill(14)]), (GTIN, [])])
def test_a_rejected_photo_leaves_the_packs_codes_unless_it_shows_them_to_be_anothers(
    station, photos, barcode, gtins_left
):
    station.enroll_photo("A", "Losartan 50 mg", photos.of("Tegral", "200 mg", barcode=barcode), gtin=GTIN)
    assert station.reject("A", "it is a carbamazepine").in_error
    assert [each.gtin for each in station.product("A").active_references] == gtins_left
    assert station.restore("A", reference_id=1).references[0].awaits_approval
