"""References of format 0009, which each held their own numbers, become pack sizes."""

import sqlalchemy as sa

from rightpack.domain.catalogue import AreaRole, Fact, Judgement, Kind, Standing, Survey
from rightpack.recognition.reference.survey import as_area
from rightpack.store import schema
from rightpack.store.engine.database import postgresql_database, sqlite_database
from rightpack.store.engine.serialise import as_json
from rightpack.store.store import DATABASE_FILE, Store
from tests.catalogues import AGREES, OUTLINE
from tests.printed import face
from tests.stations import plain_station

GTIN, OTHER_GTIN, THIRD_GTIN = "04006381333931", "00000096385074", "00036000291452"
UNSETTLED = Judgement(Standing.UNSETTLED, "the name cannot be located")


def survey(judgement, *texts, counts=()):
    areas = tuple(as_area(line, AreaRole.OTHER) for line in face(*texts))
    return Survey(2, Kind.CARTON, OUTLINE, areas, judgement=judgement, pack_counts=counts)


def upgraded(location, tmp_path, rows):
    """Each row is a reference of Warfarin 1 mg, with its survey if it has a photo."""
    if location.startswith("postgresql"):
        database = postgresql_database(location)
    else:
        (tmp_path / "store").mkdir()
        database = sqlite_database(tmp_path / "store" / DATABASE_FILE, "older")
    schema.upgrade(database, "0009")
    with database.write() as connection:
        tables = sa.MetaData()
        tables.reflect(connection, only=["products", "surveys", "product_references"])
        connection.execute(tables.tables["products"].insert(), {"id": "W", "name": "Warfarin 1 mg"})
        for number, row in enumerate(rows):
            if found := row.pop("survey", None):
                connection.execute(tables.tables["surveys"].insert(), {"sha256": str(number), "json": as_json(found)})
                row |= {"survey_sha256": str(number), "photo_sha256": str(number), "kind": "carton"}
            usual = {"product_id": "W", "marks_json": "[]", "codes": "", "from_list": True, "active": True}
            connection.execute(tables.tables["product_references"].insert(), usual | {"revision": 1} | row)
        connection.execute(sa.text("UPDATE store_state SET catalogue_revision = 1"))
    database.close()
    return plain_station(Store(location))


def test_numbers_come_together_and_faces_are_judged_again(store_location, tmp_path):
    rows = [
        {"survey": survey(AGREES, "Warfarin", "1 mg", counts=(28,)), "gtin": GTIN, "units_per_pack": 28},
        {"survey": survey(UNSETTLED, "Store below 25 C"), "gtin": GTIN, "codes": "X", "approved_by": "ann"},
        {"gtin": OTHER_GTIN, "kind": "carton", "units_per_pack": 28, "from_list": False},
        {"codes": "BIG", "units_per_pack": 100},
        {"gtin": THIRD_GTIN, "units_per_pack": 28, "active": False},
    ]
    with upgraded(store_location, tmp_path, rows) as station:
        front, back, remembered, big, retired = station.product("W").references
        assert front.pack_size_id == back.pack_size_id == remembered.pack_size_id
        assert (back.gtin, back.codes, back.units_per_pack) == (GTIN, ("X", OTHER_GTIN), 28)
        assert (front.lacks, back.lacks, back.problem, back.approved_by) == (set(), set(Fact), None, "ann")
        assert (big.codes, big.units_per_pack, retired.gtin, retired.active) == (("BIG",), 100, THIRD_GTIN, False)
        assert [each.id for each in station.products(f"01{OTHER_GTIN}10LOT")] == ["W"]
        assert station.enroll_photo("W", "Warfarin 1 mg", None, codes=["N"], units_per_pack=7).pack_size_id == 4


def test_approved_faces_that_cannot_be_read_wait_for_an_answer(store_location, tmp_path):
    rows = [{"survey": survey(UNSETTLED, text), "approved_by": "ann"} for text in ("B?a?p?", "X?p?a?")]
    with upgraded(store_location, tmp_path, rows) as station:
        assert [each.awaits_approval for each in station.product("W").references] == [True, True]
