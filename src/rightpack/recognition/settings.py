"""Every number that a verdict rests on, in groups. docs/figures.md says how they were set.

A *margin* is a logit of the comparator less its limit, so a cell is in doubt from 0 on. Lengths are in pixels of a
reference's view, in which small print is about 20 pixels high, or in cells of 4 x 4 such pixels.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Comparator:
    """The networks' limits, as shares of the validation pairs whose results are saved with the weights."""

    changed_alarms: float = 0.01  # of sound patches, that reach the limit of changed print
    recoloured_alarms: float = 0.0003
    covered_alarms: float = 0.006
    pen_alarms: float = 0.003
    illegible_alarms: float = 0.0005
    # Of the changes that the close comparator finds, those that the screen, and the quick one, would keep from it.
    lost_by_screen: float = 0.001
    lost_by_quick: float = 0.001
    lost_in_one_repeat: float = 0.05  # of the changes that only one repeat of a sheet has
    sure_margin: float = 5.0  # from here on the quick comparator needs no help
    look_again_from: float = -1.5  # from this margin up to that, the close one gives the mean of three looks
    # What each comparator is shown around a place. With less, the close one misses much of what it could see.
    context_px: int = 16
    close_context_px: int = 32
    repeats_in_full: int = 2  # of a line with a number on a sheet; the others go through the screen


@dataclass(frozen=True, slots=True)
class Margins:
    """What a margin means."""

    plain: float = 3.5  # from here on print differs, and no other view or repeat outweighs it
    clear: float = -3.0  # no cell counts as surer than this, so that one good view cannot outweigh much doubt
    excused: float = -1.0  # the vote of a cell that is excused
    in_numbers: float = 1.5  # added at a strength or count, where one point may matter
    in_strip_numbers: float = 2.5  # the same on foil with few repeats, whose knurling hides a point in part
    fine_print: float = 1.5  # the allowance for print that the reference shows too poorly
    near_rim: float = 2.0  # and for blank card near the edge, where a fold, a shadow or the carton's side may show
    repeated: float = 1.5  # up to this is added to the mean of many repeats, whose noise cancels out
    weight_at_edge: float = 0.05  # of a repeat's vote beside a sheet's edge, which looks like print
    cover_nearby: float = -0.7  # from this margin of a cover on, what differs beside it counts as hidden
    consult: float = -2.0  # from here on, a reference's further views are asked too
    unoutvoted: float = 2.0  # in a name or number, one repeat with this margin keeps a sheet in doubt


@dataclass(frozen=True, slots=True)
class Views:
    most: int = 5  # later views of a pack can only show a difference, so trying again wears nothing through
    least_move_share: float = 0.01  # of the pack's length. A pack that lies still keeps its glare, and is one view
    most_of_reference: int = 4  # further views that are asked, enrolled ones first
    most_learnt: int = 3
    # Two photos of a product show one face if all their print correlates so well, and their names so well.
    same_face_likeness: float = 0.4
    same_name_likeness: float = 0.6
    # And if no more than this of all its print comes near to a doubt, nor more than that of any identifying line.
    same_face_unlike_share: float = 0.15
    same_line_unlike_share: float = 0.5


@dataclass(frozen=True, slots=True)
class Legibility:
    # Print is illegible from this margin on, where the picture keeps less than that share of the sharpness.
    blurred: float = -2.5
    sharpness_share: float = 0.55
    as_sharp_share: float = 0.8  # with this much, the picture is no worse than the reference
    unprotected: float = -3.3  # from this margin of being illegible on, the reference's own print is not required
    # Nor is a line that is lower than this in the photo: where it was read surely, and where it was not.
    sure_line_px: int = 11
    unsure_line_px: int = 20
    many_repeats: int = 8  # so many steps of a sheet's print make up for a poor line
    burnt_level: int = 250


@dataclass(frozen=True, slots=True)
class Ink:
    """Plain grey levels, for the checks that rest on no network."""

    bold_levels: float = 5.0
    stain_levels: float = 8.0
    faded_share: float = 0.28  # of the contrast that the pack's other print keeps, that bold strokes must keep
    # Where one view has less than so many levels, the other may have no stroke with this share of its print's contrast.
    blank_levels: float = 2.5
    lone_share: float = 0.45
    lone_margin: float = 2.0  # that such a stroke has, whatever the comparator says
    rim_share: float = 0.4  # the rim of a pocket has less than this share of the contrast of print
    dark_share: float = 0.7  # of the reference's ground. So dark a stroke is no gleam, however bright the light there
    knurling_gain: float = 1.4  # on foil, blank is what has less than so many times the contrast of its quieter parts
    # Strokes of so many levels stand out by their hue alone if less than this share of that is left in grey.
    hue_levels: float = 3.0
    grey_share: float = 0.4
    glare_gain: float = 1.1  # light explains lost contrast where the ground is so much brighter than elsewhere


@dataclass(frozen=True, slots=True)
class LineSpacing:
    """How a line is searched for a slip between its letters. Lengths are in heights of its box."""

    measured_from: float = -5.5  # the comparator's margin, which no slip has been seen to stay under
    unbent_heights: float = 8.0
    reach_heights: float = 0.3  # the farthest that a side may be shifted
    least_reach_px: int = 4
    # The two sides of a slip are this long, each correlates this well, and they lie this far out of step.
    side_heights: float = 1.3
    side_likeness: float = 0.7
    rough_side_likeness: float = 0.82  # for a poor line, and on bent foil, where a crease shifts print too
    slip_heights: float = 0.09
    gained_likeness: float = 0.4  # of both together, over the best that they do with one shift


@dataclass(frozen=True, slots=True)
class Bands:
    """A band is followed by its colour, from where the comparator has found it."""

    least_cells: int = 8  # that it must have found
    same_levels: int = 30
    least_width_px: int = 6
    # A stripe's edge changes the log of a colour by this step, along this share of a row or column, and so many pixels.
    stripe_step: float = 0.2
    stripe_share: float = 0.7
    least_stripe_px: int = 100
    straight_share: float = 0.65  # of all the edges that are new there


@dataclass(frozen=True, slots=True)
class Outline:
    # Print is never quite in register with the edge, and no word fits in this rim.
    rim_px: int = 8
    rim_share: float = 0.03
    near_rims: float = 2.2  # so far from the edge, blank card has an allowance
    colour_rims: float = 1.5
    foil_levels: int = 25  # beyond a sheet's print, what is this near to the foil's colour is its blank margin
    word_cells: tuple[int, int] = 4, 7  # rows and columns: the smallest place that could hold a word
    word_at_cut_cells: tuple[int, int] = 6, 7  # a piece of one row loses a blank band at its cuts, lower than a name
    cover_cells: tuple[int, int] = 6, 6  # a cover of this size is no stamp, and may hide a pocket
    cut_cells: int = 3  # so many beside a place that is out of view count as out of view too
    beyond_share: float = 0.08  # no more of a sheet may lie beyond what its reference shows
    # Die-cutting, the pack's height above the belt and the outline's own error stay within this.
    size_share: float = 0.04
    size_mm: float = 1.5
    # Two whole faces cannot share more of the smaller one. A sheet needs only a repeat of its own in view.
    overlap_share: float = 0.25
    sheet_overlap_share: float = 0.6


@dataclass(frozen=True, slots=True)
class Excuses:
    least_cells: int = 4  # a smaller place on blank card is a speck, and is not read
    most_places: int = 12  # no more are explained on one pack
    hidden_share: float = 0.2  # of the face, that stickers and pen marks may hide together
    # They keep so many heights of a line from name and strength: along it, where a suffix would stand, and across.
    clearance: tuple[float, float] = 1.0, 0.0
    pen_share: float = 0.4  # of a place, that must look like a stroke by hand
    prominent_under_label: float = 0.6  # of the name's height: no small print, where the reference has a stock label
    own_line_spelling: int = 60  # a line that shares this percentage of letters with the reference's is no sticker's
    # A place is read just for a printed expiry if it has this many cells in doubt, of which this many look changed.
    stamp_cells: int = 24
    stamp_changed_cells: int = 6
    most_stamps: int = 2


@dataclass(frozen=True, slots=True)
class Reader:
    trusted: float = 0.9  # no reading is quoted, or held against a pack, below this certainty
    # A character that is read so surely as another gains this margin. That alone makes no difference plain.
    accused_margin: float = 3.5
    most_lines: int = 4
    sure_number_px: int = 17  # a strength or count that is lower, in the photo or in the picture, is always read
    small_line_px: int = 25  # so is any other number that is lower in the view
    most_repeats: int = 3  # of such a number on a sheet, until one reads as it should
    # Beside a barcode, print that is read this surely is legible to a person, be it in a script that the reader lacks.
    legible: float = 0.6
    prominent_share: float = 0.8  # lines of this share of the largest one's height may be the pack's name


@dataclass(frozen=True, slots=True)
class Colour:
    margin_per_limit: float = 7.0  # so a colour that is half as far again as its limit differs plainly
    unmeasured: float = -1.5  # the margin where there is no flat patch to differ
    hue_degrees: float = 30.0  # makers step their colour codes by far more, and lamps shift a hue by less
    # Hues are compared from this chroma on, and must then differ by this much of it.
    coloured: float = 0.14
    chroma_step: float = 0.2
    # Colour that is added or gone: one side has this chroma, and the other less than this share of it.
    vivid: float = 0.27
    faded_share: float = 0.3
    # Two shades of one colour differ by this factor and this share of the white. Cameras' tone curves differ by less.
    shade_factor: float = 1.4
    shade_step: float = 0.16
    # A colour and a tint of it differ in chroma by this factor and this step. Gloss on a pack mostly takes less.
    depth_factor: float = 1.5
    depth_step: float = 0.23
    ink_depth_factor: float = 1.65  # of the contrast of a coloured name or number, beside that of the black print
    black_tint: float = 0.2  # an ink with less is black, grey or white
    ink_step: float = 0.3  # the tint of a line's ink may differ by this much
    most_repeats: int = 3  # of a line, whose ink is measured
    least_stretch_heights: float = 1.0  # of a line that is partly hidden
    ink_contrast: float = 0.08  # below this, it cannot be measured
    agreeing_share: float = 0.3  # a patch agrees if so much of it does; the rest may lie in glare or shadow
    # Lamps run from blue to orange, which has this hue. They tint the white by less than so much that way, and across.
    warm_degrees: float = 30.0
    lamp_steps: tuple[float, float] = 0.26, 0.15
    white_step: float = 0.33  # no lamp explains more: the card or foil itself has another colour
    burnt_share: float = 0.7  # a patch with so much glare has no colour to measure
    glare_cells: int = 8  # so far from a spot of glare, the ink of a sheet's line is left to its other repeats
    spot_share: float = 0.05  # if no more of the reference is burnt out, that is glare on it, and not white artwork
    least_cells: int = 50
    least_foil_cells: int = 60  # a smaller patch on foil may be a crease that mirrors something
    light_may_explain: float = (
        1.3  # shares of its limit: no more counts of a grey patch, which a shadow or gloss changes
    )


@dataclass(frozen=True, slots=True)
class CameraLook:
    """What another camera and lamp can do to a face. It is taken out only where the artwork is a photograph."""

    # A photograph has so many colours, and this share of its smooth cells shade into their neighbours.
    photo_colours: int = 24
    photo_graded_share: float = 0.33
    photo_second_hue_share: float = 0.15  # the least spread of its colours across their main hue, over that along it
    gammas: tuple[float, ...] = 0.6, 0.78, 1, 1.28, 1.65
    saturations: tuple[float, float] = 0.65, 1.55
    least_gain_share: float = 0.7  # of the weakest channel's gain, beside the strongest's
    haze_tint: float = 0.2  # the most that the haze of two channels differs, as a share of the white


@dataclass(frozen=True, slots=True)
class Bending:
    """How a picture is bent onto its reference: smoothly over more than a glyph, so that none turns into another."""

    card_span_px: int = 14
    card_reach_px: int = 5
    foil_span_px: int = 9
    foil_reach_px: int = 14
    # A pack needs no bending if so many of its corners are found, and so many of those this near to a plane.
    followed_share: float = 0.75
    flat_share: float = 0.88
    flat_px: float = 0.6
    flat_foil_px: float = 1.0  # knurling makes a corner harder to place
    # On a bent sheet, print that correlates less than this over such a span has not been aligned.
    aligned_likeness: float = 0.4
    aligned_span_px: int = 56


@dataclass(frozen=True, slots=True)
class Candidates:
    most_reported: int = 5
    # So many are compared in full, if they score this close to the best or their names fit so well.
    most_compared: int = 5
    close_score: float = 0.06
    namesake_likeness: float = 0.9
    # From this misfit on, a square that reaches so far around it is compared before the rest of the face.
    glance_misfit: float = 0.2
    glance_px: int = 20
    suffix_heights: float = 1.5  # the room beside a line that a glance takes in, for a suffix
    rival_standing: float = 0.6  # a shortlisted reference that stands this close to the best must be ruled out
    rival_likeness_gap: float = 0.15  # one whose print correlates so much less than the proven reference's is
    same_artwork: float = 0.55  # from this likeness on, a pack shows a reference's artwork
    # Two references whose names correlate this well, and share this percentage of letters, could be confused.
    lookalike_likeness: float = 0.6
    lookalike_spelling: int = 60
    lookalike_unspelt_likeness: float = 0.8  # names that are spelt differently must correlate better


COMPARATOR, MARGINS, VIEWS, LEGIBILITY, INK, OUTLINE = Comparator(), Margins(), Views(), Legibility(), Ink(), Outline()
EXCUSES, READER, COLOUR, BENDING, CANDIDATES, BANDS = Excuses(), Reader(), Colour(), Bending(), Candidates(), Bands()
SPACING, CAMERA = LineSpacing(), CameraLook()
