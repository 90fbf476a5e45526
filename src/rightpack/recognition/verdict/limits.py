"""Every threshold that a verdict rests on, each with its reason.

Logits are the comparator's, for cells of 4 x 4 pixels. Other lengths are in pixels of a reference's view, in which
its small print is about 20 pixels high. docs/figures.md says how the thresholds were set.
"""

# A cell is shown to be the same only if every logit is below its limit.
CHANGED, RECOLOURED, COVERED, PEN, ILLEGIBLE = -0.3, 2.0, -0.3, 0.5, 2.0
# From this logit of a cover on, what differs beside it counts as hidden.
COVER_NEARBY = -1.0
# Print is illegible from a lower logit on, where the picture keeps less than this share of the reference's sharpness.
BLURRED, SHARPNESS = -0.5, 0.55
# Strokes of so many grey levels must keep this share of the contrast that the pack's other print keeps.
BOLD_LEVELS, FADED_CONTRAST = 5.0, 0.28
# Where one view has less than so many levels, the other may have no stroke with this share of its print's contrast.
BLANK_LEVELS, LONE_CONTRAST = 2.5, 0.45
# Light explains lost contrast where the ground is so much brighter than elsewhere, or this bright.
GLARE_GAIN, BURNT_LEVEL = 1.1, 250
# One repeat on foil that differs this plainly is not outvoted by the others: a second sheet may lie underneath.
PLAINLY_CHANGED = 3.0
# From so many steps of its print on, a sheet's repeats make up for each other's creases.
MANY_REPEATS = 8
# Most of them must then stay below this logit. Chance seldom lifts the same cell of many repeats so far.
REPEATEDLY_CHANGED = -1.8
# With fewer, it is crumpled if it has so many lines below this height, and this share of them cannot be read.
CRUMPLED_LINES, CRUMPLED_LINE_PX, CRUMPLED_SHARE = 12, 34, 0.2
# There, outside the identifying lines and legible doses, a change counts from this logit on.
CRUMPLED_CHANGED = 2.0
# Up to this logit, on card and on crumpled foil, a line passes if every character is read this surely as the same.
SLIGHTLY_CHANGED, READ_AGAIN = (0.9, 3.0), 0.7

# The reference shows print too poorly to require it from this logit of being illegible on. So it does if a line is
# lower than this in the photo: where it was read surely, and where it was not.
UNPROTECTED, PROTECTED_LINE_PX = -0.5, (11, 20)
# Even such print must not change this much, on card and on crumpled foil.
UNPROTECTED_CHANGED = 1.2, 6.0

# Print is never quite in register with the edge, and no word fits in this rim.
RIM_PX, RIM_SHARE = 8, 0.03
# So many rims from the edge, a fold, a shadow or the side of the carton may show. Where the reference has no print
# there, only a change with this logit counts. An added word reaches far more.
OUTER_RIMS, OUTER_CHANGED = 2.2, 2.0
# Rows and columns of cells: the smallest place out of view that could hold a word.
WORD_CELLS = 4, 7
# So many cells beside such a place count as out of view too.
CUT_CELLS = 3
# No more of a sheet may lie beyond what its reference shows.
BEYOND_SHARE = 0.08
# No more places are explained on one pack. If more are left, it is referred.
MOST_PLACES = 20

# The reader is a second witness for each line whose worst cell reaches this logit, in one view or in most repeats.
# Each character that it reads as another adds up to 2, for so many characters. The sum must stay below the last limit.
WITNESS_FROM, MOST_EDITS, WITNESSED_CHANGED = (-3.0, -5.0), 1.5, -0.2
# One character that is read this surely as another is enough: in one view, or in two repeats alike.
BEYOND_DOUBT = 0.985, 0.7
# A strength or count whose line is lower than this, in the photo or in the picture, is always read.
SURE_NUMBER_PX = 17
# From this certainty on, the reader is believed.
SURELY_READ = 0.9
MOST_WITNESSED_LINES = 10

# Stickers and pen marks may hide this share of the face together.
HIDDEN_SHARE = 0.2
# They must keep so many heights of a line from name and strength: along it, where a suffix would stand, and across.
CLEARANCE = 1.0, 0.0
# Where the reference has a stock label, print of this share of the name's height is no small print.
PROMINENT_UNDER_LABEL = 0.6
# A line that shares this percentage of letters with the reference's line there is the pack's own, and no sticker's.
OWN_LINE_SPELLING = 60

# Makers step their colour codes by far more than this, and lamps shift a hue by less.
HUE_DEGREES = 30.0
# Hues are compared from this chroma on, and must then differ by this much of it.
COLOURED, CHROMA_STEP = 0.14, 0.2
# Colour that is added or gone: one side has this chroma, and the other less than this share of it.
VIVID, FADED_SHARE = 0.27, 0.3
# Two shades of one colour differ by this factor and this share of the white. Cameras' tone curves differ by less.
SHADE_FACTOR, SHADE_STEP = 1.4, 0.16
# The tint of a line's ink may differ by this much. Below this contrast, it cannot be measured.
INK_STEP, INK_CONTRAST = 0.3, 0.08
# A patch agrees if this share of it does; the rest may lie in glare or shadow.
AGREEING_SHARE = 0.3
# Lamps tint the white by less than this; beyond it the card or foil itself has another colour.
WHITE_STEP = 0.33

# Die-cutting, the pack's height above the belt and the outline's own error stay within this.
SIZE_SHARE, SIZE_MM = 0.04, 1.5

# So many candidates are compared in full, if they score this close to the best or their names fit so well.
MOST_COMPARED, CLOSE_SCORE, NAMESAKE_LIKENESS = 5, 0.06, 0.9
# From this misfit on, a square that reaches so far around it is compared before the rest of the face.
GLANCE_MISFIT, GLANCE_PX = 0.2, 32
# A shortlisted reference that stands this close to the best must be ruled out before anything is confirmed.
RIVAL_STANDING = 0.6
# One whose print correlates so much less than the proven reference's is ruled out.
RIVAL_LIKENESS_GAP = 0.15
# From this likeness on, a pack shows a reference's artwork.
SAME_ARTWORK = 0.55
# Beside a barcode, print that is read this surely is legible to a person, be it in a script that the reader lacks.
# Lines of this share of the largest one's height may be the pack's name.
PRINT_CERTAINTY, PROMINENT_SHARE = 0.6, 0.8
# Two references whose names correlate this well, and share this percentage of letters, could be taken for each other.
# Names that are spelt differently must correlate better.
LOOKALIKE_LIKENESS, LOOKALIKE_SPELLING, LOOKALIKE_UNSPELT_LIKENESS = 0.6, 60, 0.8

# A place is read just for a printed expiry if it has this many cells in doubt, of which this many look changed.
STAMP_CELLS, STAMP_CHANGED_CELLS = 24, 6
MOST_STAMPS = 2
