"""References learn further views from recorded packs, and no such view lets a look-alike through."""

import io
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import cv2
import numpy as np
import pytest
import sqlalchemy as sa

from rightpack import Station
from rightpack import simulator as sim
from rightpack.checking.view import Status
from rightpack.domain.catalogue import LearntView
from rightpack.domain.errors import ConflictError, InputError, NotAllowedError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.domain.results import Doubt, Finding, Outcome, Verdict
from rightpack.recognition.compare.parts import parts_of
from rightpack.recognition.compare.reference_views import align_view, further_views
from rightpack.recognition.pipeline import PrintRecogniser
from rightpack.recognition.settings import VIEWS
from rightpack.recognition.threads import use_one_thread
from rightpack.station.catalogue.product_index import current_products
from rightpack.station.checks import Checks
from rightpack.station.learning import self_learning
from rightpack.station.orders.typed_orders import TypedLine, add_typed_order
from rightpack.store.record import audit, photos
from rightpack.store.store import Store
from rightpack.store.tables import catalogue as catalogue_tables
from rightpack.store.tables import record as record_tables
from rightpack.store.upkeep.retention import prune_photos
from rightpack.store.upkeep.transfer import back_up, copy_store, restore
from rightpack.store.upkeep.verify import verify_chain
from tests.recognition.stock import TABLETS, confirmed_ids, enrol, only_pack

OPERATOR, PHARMACIST, ADMIN = Person("Olu"), Person("Pia", Role.PHARMACIST), Person("Ada", Role.ADMIN)
PRODUCT, ORDER = TABLETS.product_id, "W-1"
LOOK_ALIKES = [sim.Difference[each] for each in ("STRENGTH", "UNIT", "COUNT", "SUFFIX", "COLOUR", "SHADE")]


class Counter:
    """A station with one product and one open order."""

    def __init__(self, station):
        self.station, self.store, self.checks = station, station.store, Checks(station.store, station.recogniser)
        self._seeds = count(1)

    @property
    def reference(self):
        return self.station.product(PRODUCT).references[0]

    @property
    def views(self):
        return self.reference.learnt_views

    def photo(self, design=TABLETS, case=sim.Case.CLEAN):
        """Each lies at another angle."""
        seed = next(self._seeds)
        return sim.shoot(design, case, seed, angle_deg=23 * seed)

    def scan(self, picture=None, order=ORDER, **given):
        picture = self.photo() if picture is None else picture
        return self.checks.add_photo(order, picture, OPERATOR, distinct=True, **given).packs[0]

    def teach(self, picture=None, order=ORDER):
        pack = self.scan(picture, order)
        self.station.self_learning.catch_up()
        return pack

    def resolve(self, picture=None):
        """The pack is recorded as unclear, whatever it shows, and a pharmacist says that it is the product."""
        picture = self.photo() if picture is None else picture
        doubt = Finding("print", Outcome.NOT_VISIBLE, "a place is unclear", looked_changed=True)
        unclear = replace(only_pack(self.station, picture), verdict=Verdict.REVIEW, product_id=None, findings=(doubt,))
        number = self.scan(picture, packs=[unclear]).number
        self.checks.resolve(ORDER, number, PRODUCT, PHARMACIST, "compared by eye")
        return number

    def vouch(self, picture=None):
        return self.station.learn_view(ORDER, self.resolve(picture), by=PHARMACIST)

    def entries(self, action):
        with self.store.read() as connection:
            return list(audit.search(connection, audit.EntryFilter(action=action)))

    def cached_views(self):
        key = catalogue_tables.derived.c.key
        with self.store.read() as connection:
            return connection.scalars(sa.select(key).where(key.startswith("view:"))).all()


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A store as it is before, and after, it has learnt pack 1 of its order."""
    use_one_thread()
    fresh, taught = (tmp_path_factory.mktemp(name) / "store" for name in ("fresh", "taught"))
    with Station(fresh) as station:
        enrol(station, TABLETS)
        add_typed_order(station.store, [TypedLine(PRODUCT, 1, in_units=False)], OPERATOR, ORDER)
    with Station(shutil.copytree(fresh, taught), learn=True) as station:
        Counter(station).scan(sim.shoot(TABLETS, seed=100, angle_deg=190))
    return fresh, taught


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setattr(self_learning, "IDLE_S", 3600)
    return lambda folder: Station(shutil.copytree(folder, tmp_path / "store"), learn=True)


@pytest.fixture
def fresh(folders, opened):
    with opened(folders[0]) as station:
        yield Counter(station)


@pytest.fixture
def taught(folders, opened):
    with opened(folders[1]) as station:
        yield Counter(station)


def views_asked(station, reference):
    shelf = station.recogniser.shelf
    with shelf.up_to_date():
        return [each.photo_sha256 for each in further_views(shelf.face(reference.id), shelf)]


def forbid_comparing(monkeypatch):
    tried = []
    monkeypatch.setattr(PrintRecogniser, "why_not_learnable", lambda *given, **_: tried.append(given) or "it is a test")
    return tried


def test_a_confirmed_pack_is_learnt_and_put_on_record(taught):
    (view,), (pack,), (entry,) = taught.views, taught.checks.view(ORDER).packs, taught.entries("view_learnt")
    assert (view.photo_sha256, view.outline, view.vouched_by) == (pack.photo_sha256, pack.pack.outline, None)
    assert (entry.photos, entry.product_ids) == ((pack.photo_sha256,), (PRODUCT,))
    assert json.loads(entry.details) == {"view_id": view.id, "from_order": ORDER, "from_pack": 1}
    assert views_asked(taught.station, taught.reference) == [view.photo_sha256]


def test_no_scan_waits_for_learning_and_an_idle_station_learns_by_itself(fresh, monkeypatch):
    fresh.scan()
    assert not fresh.views
    monkeypatch.setattr(self_learning, "IDLE_S", 0)
    idle = self_learning.SelfLearning(fresh.station._learning, lambda: fresh.station.recogniser)
    fresh.store.on_scan = idle.note
    pack = fresh.scan(order=None)
    if thread := idle._thread:
        thread.join()
    assert [each.photo_sha256 for each in fresh.views] == [pack.photo_sha256]


def test_learning_is_on_unless_it_is_switched_off(folders, tmp_path, monkeypatch, rightpack):
    store, photo = shutil.copytree(folders[0], tmp_path / "store"), tmp_path / "pack.jpg"
    for seed, setting, learnt in ((1, "no", 0), (2, "", 1)):
        monkeypatch.setenv("RIGHTPACK_LEARN", setting)
        rightpack("check", ORDER, sim.save_photo(photo, sim.shoot(TABLETS, seed=seed)), "--store", store)
        assert rightpack("products", "show", PRODUCT, "--store", store).out.count("learnt from a confirmed") == learnt
        rightpack("orders", "undo", ORDER, "--reason", "one more", "--pharmacist", "--store", store)
    monkeypatch.setenv("RIGHTPACK_LEARN", "later")
    with pytest.raises(InputError, match="yes or no"):
        Station(store)


def test_a_full_reference_costs_nothing_and_a_pharmacist_replaces_its_oldest_self_learnt_view(taught, monkeypatch):
    oldest = taught.views[0]
    while len(taught.views) < VIEWS.most_learnt:
        assert taught.teach().photo_sha256 == taught.views[-1].photo_sha256
    with monkeypatch.context() as patched:
        tried = forbid_comparing(patched)
        taught.teach()
    assert not tried
    lesson = taught.vouch()
    assert (lesson.view.vouched_by, lesson.still_referred) == ("Pia", None)
    assert oldest not in taught.views and len(taught.views) == len(taught.cached_views()) == VIEWS.most_learnt


def test_what_adds_nothing_or_was_excused_is_not_even_compared(taught, monkeypatch):
    tried, picture = forbid_comparing(monkeypatch), taught.photo()
    taught.teach(np.roll(sim.shoot(TABLETS, seed=100, angle_deg=190), 3, axis=1))
    taught.teach(sim.reference_photo(TABLETS))
    pack = only_pack(taught.station, picture)
    for unfit in (replace(pack, excused=True), replace(pack, by_code=True)):
        taught.scan(picture, order=None, packs=[unfit])
    taught.station.self_learning.catch_up()
    assert not tried


def test_a_learnt_view_outdates_no_check_and_no_form(fresh):
    fresh.scan()
    product, before, index = fresh.station.product(PRODUCT), fresh.checks.view(ORDER), current_products(fresh.store)
    revision = fresh.store.catalogue.revision()
    fresh.station.self_learning.catch_up()
    assert fresh.views and fresh.store.catalogue.revision() > revision
    assert current_products(fresh.store) is index
    assert fresh.checks.view(ORDER) == before and before.status is Status.COMPLETE
    fresh.station.edit(PRODUCT, codes=["A1"], revision=product.revision)
    assert fresh.views


CORRECTIONS = {
    "taken out": lambda checks: checks.take_out(ORDER, 1, OPERATOR, "it looks odd"),
    "undone": lambda checks: checks.undo(ORDER, OPERATOR, "a slip"),
    "returned": lambda checks: (checks.finish(ORDER, OPERATOR), checks.return_packs(ORDER, PHARMACIST, "wrong")),
    "named otherwise": lambda checks: checks.resolve(ORDER, 1, "OTHER", PHARMACIST, "it is the other one"),
}


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_a_pack_that_is_corrected_does_not_stay_learnt(taught, correction):
    taught.station.enroll_photo("OTHER", "Other 5 mg", None, gtin="4006381333931")
    CORRECTIONS[correction](taught.checks)
    assert not taught.views and not taught.cached_views()
    assert len(taught.entries("view_forgotten")) == 1


def test_a_pack_that_is_corrected_before_or_while_it_is_compared_is_not_learnt(fresh, monkeypatch):
    fresh.scan()
    fresh.checks.undo(ORDER, OPERATOR, "a slip")
    number = fresh.scan().number

    def take_out_meanwhile(*_given, **_named):
        fresh.checks.take_out(ORDER, number, OPERATOR, "it looks odd")

    monkeypatch.setattr(PrintRecogniser, "why_not_learnable", take_out_meanwhile)
    fresh.station.self_learning.catch_up()
    assert fresh.checks.view(ORDER).pack(number).taken_out and not fresh.views


def erase_by_hand(counter):
    with counter.store.write() as connection:
        photos.erase(connection, counter.views[0].photo_sha256, PHARMACIST, "shows a label")


def erase_by_retention(counter):
    counter.checks.finish(ORDER, OPERATOR)
    with counter.store.write() as connection:
        connection.execute(record_tables.photos.update(), {"last_saved_at": datetime.now(UTC) - timedelta(days=40)})
    assert prune_photos(counter.store, 30, ADMIN) == 1


def remove(counter):
    counter.station.forget_view(PRODUCT, counter.views[0].id, by=PHARMACIST)


@pytest.mark.parametrize("end", [erase_by_hand, erase_by_retention, remove])
def test_a_view_that_goes_leaves_the_store_and_running_stations(taught, end):
    with Station(taught.store.folder) as other:
        assert views_asked(other, taught.reference)
        end(taught)
        assert not views_asked(other, taught.reference) and not other.recogniser.shelf._learnt_views
    assert not taught.views and not taught.cached_views()
    with taught.store.read() as connection:
        assert verify_chain(connection).intact


def test_views_survive_a_retirement_unless_it_is_in_error(taught):
    taught.station.retire(PRODUCT, "withdrawn")
    assert taught.views
    taught.station.retire(PRODUCT, "a duplicate", in_error=True)
    assert not taught.views and not taught.cached_views()


def test_views_go_with_a_replaced_photo(taught):
    taught.station.replace_photo(PRODUCT, sim.shoot(TABLETS, seed=7, angle_deg=0))
    assert not any(each.learnt_views for each in taught.station.product(PRODUCT).references)


@pytest.mark.slow
def test_backups_and_transfers_carry_the_views(taught, tmp_path, unused_location):
    back_up(taught.store, tmp_path / "backup.db")
    restore(tmp_path / "backup.db", tmp_path / "restored")
    with Store(tmp_path / "restored") as restored:
        copy_store(restored, location := unused_location.replace(str(taught.store.folder), str(tmp_path / "moved")))
    with Station(location) as station:
        moved = Counter(station)
        assert moved.views == taught.views
        moved.vouch()
        moved.checks.take_out(ORDER, 1, OPERATOR, "it looks odd")
        assert [each.vouched_by for each in moved.views] == ["Pia"]


def test_a_view_whose_cache_is_lost_is_aligned_again(taught):
    with taught.store.write() as connection:
        connection.execute(catalogue_tables.derived.delete())
    assert views_asked(taught.station, taught.reference) == [taught.views[0].photo_sha256]


def test_only_a_pharmacist_teaches_and_only_a_resolved_pack_that_was_unclear(fresh):
    confirmed, number = fresh.scan().number, fresh.resolve()
    with pytest.raises(NotAllowedError):
        fresh.station.learn_view(ORDER, number, by=OPERATOR)
    with pytest.raises(ConflictError, match="was unclear"):
        fresh.station.learn_view(ORDER, confirmed)
    view = fresh.station.learn_view(ORDER, number).view
    with pytest.raises(ConflictError, match="already a view"):
        fresh.station.learn_view(ORDER, number)
    with pytest.raises(NotAllowedError):
        fresh.station.forget_view(PRODUCT, view.id, by=OPERATOR)
    with pytest.raises(NotFoundError):
        fresh.station.forget_view("OTHER", view.id)
    fresh.checks.undo(ORDER, PHARMACIST, "not sure after all")
    assert not fresh.views
    with pytest.raises(ConflictError, match="say first what"):
        fresh.station.learn_view(ORDER, number)


def test_a_pack_that_differs_plainly_is_new_artwork(fresh):
    pack = fresh.scan(fresh.photo(sim.look_alike(TABLETS)))
    fresh.checks.resolve(ORDER, pack.number, PRODUCT, PHARMACIST, "the maker changed it")
    with pytest.raises(ConflictError, match="added as a reference, and approved"):
        fresh.station.learn_view(ORDER, pack.number)


def test_the_commands_learn_and_forget(fresh, rightpack):
    store = ("--store", fresh.store.folder)
    lesson = json.loads(rightpack("products", "learn", ORDER, fresh.resolve(), "--by", "Pia", "--json", *store).out)
    assert f"View {lesson['view_id']}, learnt on the word of Pia" in rightpack("products", "show", PRODUCT, *store).out
    assert rightpack("products", "forget", PRODUCT, lesson["view_id"], *store).status == 0
    assert not fresh.views


def stained(strength):
    """With a stain on blank card, clear of all print."""
    face = sim.face_of(TABLETS)
    left, top, right, bottom = face.spare_mm
    x, y = (round(each * face.pixels.shape[1] / face.size_mm[0]) for each in ((left + right) / 2, (top + bottom) / 2))
    mark = cv2.putText(np.zeros(face.pixels.shape[:2], np.uint8), "%", (x - 20, y + 15), 0, 1.6, (255,), 4) / 255
    pixels = face.pixels.copy()
    pixels[..., :3] = pixels[..., :3] * (1 - strength * mark[..., None])
    return sim.photograph([sim.Placed(replace(face, pixels=pixels), angle_deg=40)])


def test_a_photo_with_a_slight_doubt_is_confirmed_once_a_pharmacist_has_had_it_learnt(taught):
    faint, bold = 0.0, 1.0
    for _ in range(6):  # whatever the weights, about the faintest stain that is referred
        strength = (faint + bold) / 2
        faint, bold = (faint, strength) if only_pack(taught.station, stained(strength)).doubt else (strength, bold)
    picture = stained(bold)
    assert only_pack(taught.station, picture).doubt is Doubt.UNCLEAR
    lesson = taught.vouch(picture)
    assert lesson.still_referred is None
    pack = only_pack(taught.station, picture)
    assert pack.product_id == PRODUCT and lesson.view.photo_sha256 in pack.reference_views


def test_a_hidden_strength_is_not_settled_and_the_lesson_says_so(fresh):
    lesson = fresh.vouch(picture := fresh.photo(case=sim.Case.HIDDEN))
    assert lesson.still_referred and lesson.still_referred in lesson.message
    assert not confirmed_ids(fresh.station, picture)


def test_a_pack_that_was_only_cut_off_takes_no_views_place(fresh):
    cut_off = Finding("strength", Outcome.NOT_VISIBLE, "the strength is cut off")
    pack = only_pack(fresh.station, picture := fresh.photo())
    unclear = replace(pack, verdict=Verdict.REVIEW, product_id=None, findings=(cut_off,))
    number = fresh.scan(picture, packs=[unclear]).number
    fresh.checks.resolve(ORDER, number, PRODUCT, PHARMACIST, "read on the pack itself")
    with pytest.raises(ConflictError, match="no view settles its doubt"):
        fresh.station.learn_view(ORDER, number)


def push(counter, picture):
    """Has the picture learnt in any way that is allowed."""
    try:
        counter.vouch(picture)
    except ConflictError:
        return False
    for view in counter.views[: len(counter.views) + 1 - VIEWS.most_learnt]:
        counter.station.forget_view(PRODUCT, view.id)
    return True


@pytest.mark.slow
def test_sharp_blurred_and_glared_views_let_no_look_alike_through(fresh):
    for case in (sim.Case.CLEAN, sim.Case.BLURRED, sim.Case.DAZZLED):
        fresh.vouch(fresh.photo(case=case))
    for difference, case in zip(LOOK_ALIKES, (sim.Case.CLEAN, sim.Case.BLURRED, sim.Case.GLARE) * 2, strict=True):
        assert not confirmed_ids(fresh.station, fresh.photo(sim.look_alike(TABLETS, difference), case)), difference


@pytest.mark.parametrize("difference", [sim.Difference.STRENGTH, sim.Difference.COUNT, sim.Difference.SHADE])
def test_a_look_alike_that_is_resolved_by_mistake_teaches_nothing(fresh, difference):
    twin = sim.look_alike(TABLETS, difference)
    sharp = fresh.photo(twin)
    pictures = [*(cv2.GaussianBlur(sharp, (0, 0), blur_px) for blur_px in (3.0, 2.0)), sharp]
    learnt = [push(fresh, each) for each in pictures]
    assert not learnt[-1]
    assert not any(confirmed_ids(fresh.station, each) for each in pictures)


@pytest.mark.slow
def test_a_view_has_no_vote_on_small_print_that_blur_makes_look_nearly_the_same(empty):
    injection = replace(TABLETS, note="For IV use only")
    twin = sim.Placed(sim.face_of(sim.look_alike(injection, sim.Difference.ROUTE)), angle_deg=110)
    face = empty.recogniser.shelf.read_face(enrol(empty, injection))
    note = parts_of(face).of_lines([each for each in face.survey.areas if "only" in each.text], 0, -0.2)
    for blur_px in (1.7, 2.1, 2.5):
        picture = sim.photograph([twin], sim.Camera(blur_px=blur_px), 2)
        aligned = align_view(face, LearntView("", only_pack(empty, picture).outline), picture)
        assert note.any() and not (np.load(io.BytesIO(aligned))["voting"] & note).any()


@pytest.mark.slow
@pytest.mark.parametrize("difference", [sim.Difference.COLOUR, sim.Difference.SHADE])
def test_views_do_not_drift_to_another_colour_by_small_steps(fresh, difference):
    twin = sim.look_alike(TABLETS, difference)
    shares = (0.05, 0.15, 0.3, 0.5, 0.75, 1)
    inks = [tuple(round(a + (b - a) * share) for a, b in zip(TABLETS.ink, twin.ink, strict=True)) for share in shares]
    learnt = [push(fresh, fresh.photo(replace(TABLETS, ink=ink))) for ink in inks]
    assert learnt[0] and not learnt[-1]
    assert not confirmed_ids(fresh.station, fresh.photo(twin))


@pytest.mark.parametrize("paler", [0.3, 0.4])
def test_a_pharmacist_cannot_teach_a_paler_ink(fresh, paler):
    other = replace(TABLETS, ink=tuple(round(each + paler * (255 - each)) for each in TABLETS.ink))
    assert only_pack(fresh.station, fresh.photo(other)).doubt is Doubt.UNCLEAR
    for _ in range(VIEWS.most_learnt):
        assert fresh.vouch(fresh.photo(other)).still_referred
        assert confirmed_ids(fresh.station, fresh.photo(other)) == []
