"""A face that lacks the name, the strength or the count never confirms a pack alone."""

import pytest

from rightpack import Fact, InputError, Kind

NAME, STRENGTH, COUNT = Fact
WARFARIN = "Warfarin 1 mg"
BACK = ("Keep out of the reach of children", "Store below 25 C")


def lacks(station):
    return [set(each.lacks) for each in station.product("W").active_references]


@pytest.fixture
def enrol(station, photos):
    return lambda *texts, name=WARFARIN, counts=(), **facts: station.enroll_photo(
        "W", name, photos.of(*texts, counts=counts), **facts
    )


def test_an_only_face_with_no_count_lacks_nothing(station, enrol):
    enrol("Warfarin", "1 mg", units_per_pack=28)
    assert lacks(station) == [set()]


@pytest.mark.parametrize("back_first", [False, True])
def test_an_approved_back_lacks_what_the_front_shows(station, enrol, back_first):
    for face in ("back", "front") if back_first else ("front", "back"):
        enrol(*BACK) if face == "back" else enrol("Warfarin", "1 mg", "28 tablets", counts=(28,))
        station.approve("W", "seen")
    assert lacks(station)[:: -1 if back_first else 1] == [set(), {NAME, STRENGTH, COUNT}]


@pytest.mark.parametrize("more", [(), ("Warfarin",), ("Take 1 tablet",), ("Schedule 1",), ("Warfarin", "1\xb0C")])
def test_an_only_face_without_the_strength_is_not_taken_for_the_front(station, enrol, more):
    enrol(*BACK, *more)
    station.approve("W", "seen")
    assert STRENGTH in lacks(station)[0]
    station.approve("W", "seen", shows=[NAME, STRENGTH])
    assert lacks(station) == [set()]


@pytest.mark.parametrize("strength", ["1 mg", "1 M?r?", "1,0n?n?."])
def test_an_only_face_in_another_script_is_the_front_if_it_has_the_strengths_number(station, enrol, strength):
    enrol("B?a?p?", strength, name="Варфарин 1 мг")
    station.approve("W", "seen")
    assert lacks(station) == [set()]


def test_an_approved_back_does_not_replace_the_front(station, enrol, photos):
    front = enrol("Warfarin", "1 mg")
    station.replace_photo("W", photos.of(*BACK), "a slip")
    station.approve("W", "seen")
    assert (station.product("W").active_references[0].id, lacks(station)) == (front.id, [set(), {NAME, STRENGTH}])


def test_a_photo_that_contradicts_is_left_when_the_others_are_approved(station, enrol):
    sound, misfiled = enrol("Warfarin", "1 mg", name="Marevan 1 mg"), enrol("Marevan", "5 mg", name="Marevan 1 mg")
    assert [each.id for each in station.approve("W", "seen")] == [sound.id]
    assert [each.id for each in station.product("W").references if each.awaits_approval] == [misfiled.id]


def test_a_side_lacks_the_count_for_as_long_as_a_sound_photo_has_shown_one(station, enrol):
    side = enrol("Warfarin", "1 mg", units_per_pack=28)
    front = enrol("Warfarin", "1 mg", "28 tablets", counts=(28,))
    assert lacks(station) == [{COUNT}, set()]
    assert side.id in [each.id for each in station.store.catalogue.references(changed_after=side.revision)]
    assert "no photo in use shows the count" in station.retire_reference(front.id, "old").warnings[0]
    station.retire_reference(front.id, "another pack's", in_error=True)
    assert lacks(station) == [set()]


def test_a_side_that_may_be_of_either_size_lacks_the_count_and_a_sheet_does_not(station, enrol):
    for count in (28, 56):
        enrol("Warfarin", "1 mg", counts=(count,), units_per_pack=count)
    side = enrol("Warfarin", "1 mg")
    sheet = enrol("Warfarin", "1 mg", kind=Kind.BLISTER, units_per_pack=14)
    assert (side.lacks, side.units_per_pack, sheet.lacks) == ({COUNT}, None, set())


def test_a_strength_that_the_name_leaves_out_is_needed_all_the_same(station, enrol):
    enrol("Warfarin", "1 mg", name="Warfarin")
    assert enrol("Warfarin", name="Warfarin").lacks == {STRENGTH}


def test_approval_asks_what_an_unreadable_face_shows(station, enrol):
    front, back = (enrol(text, name="Варфарин 1 мг") for text in ("B?a?p?", "X?p?a?H?"))
    with pytest.raises(InputError, match="approved by itself"):
        station.approve("W", "seen", shows=list(Fact))
    with pytest.raises(InputError, match="say which of name, strength and count"):
        station.approve("W", "seen")
    with pytest.raises(InputError, match="say which of name, strength and count"):
        station.approve("W", "seen", reference_id=back.id)
    station.approve("W", "seen", reference_id=front.id, shows=list(Fact))
    station.approve("W", "seen")
    assert lacks(station) == [set(), {NAME, STRENGTH, COUNT}]


def test_an_approved_face_whose_brand_is_in_another_script_lacks_nothing(station, enrol):
    for texts in (("Marevan", "Warfarin", "1 mg"), ("M?p?B?H", "Warfarin", "1 mg"), ("M?p?B?H", "1 mg")):
        enrol(*texts, name="Marevan Warfarin 1 mg")
    assert len(station.approve("W", "seen")) == 2
    assert lacks(station) == [set(), set(), {NAME}]


def test_a_pharmacist_can_say_that_a_count_was_only_misread(station, enrol):
    enrol("Warfarin", "1 mg", counts=(28,))
    second = enrol("Warfarin", "1 mg", "2B tablets")
    station.approve("W", "seen", reference_id=second.id, shows=[COUNT])
    assert lacks(station) == [set(), set()]


def test_a_word_or_strength_that_was_hard_to_read_is_not_lacking(enrol):
    assert enrol("Norvatel", "Desa?z?o?n?i?n? 1? mg", name="Norvatel Doxazosin 1 mg").lacks == set()
    assert enrol("Norvatel", "1 mg", name="Norvatel Doxazosin 1 mg").lacks == {NAME}
