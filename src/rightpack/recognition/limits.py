"""Every threshold that a verdict rests on, each with its reason.

A line is compared at a box height of 24 pixels. Its *mismatch* is the worst stroke-sized difference from the
reference, as a share of the strokes' own contrast.
"""

# Up to here a line is the same without being read: one with numbers, and one of words alone.
SAME_MISMATCH, SAME_WORDS_MISMATCH = 0.36, 0.48
# For a line with numbers that is lower than this in its photo, that limit falls with the square of its height.
WELL_DEFINED_LINE_PX = 22
# Noise leaves a mismatch below this multiple of the line's roughness; a changed glyph stands out from it.
STANDING_OUT = 3.3
# Below this nothing stands out, however smooth the rest of the line is.
SLIGHT_MISMATCH = 0.2
# Blur hides small differences, so beyond this difference in blur (a variance, in square pixels) a line is read.
SAME_BLUR_PX2 = 3.0
# A line that reads the same must also look it, since the reader guesses half-hidden characters well: a mismatch
# that stands out at a digit may reach this, and no further.
GUESSED_MISMATCH = 0.55
# The same, where the reader gave other letters of a long word. Digits, units and short words get no such grace.
MISREAD_MISMATCH = 0.45
# A mismatch this large, or this multiple of the roughness, is a whole stroke that is there or not there.
STROKE_MISMATCH, STROKE_STANDING_OUT = 0.7, 4.5
# Below this correlation a line is not where it should be.
FOUND_LIKENESS = 0.45
# A line that correlates this well is the same artwork but for a glyph or two.
CLOSE_LIKENESS = 0.75
# Print paler than this share of the line's usual contrast is washed out.
MIN_CONTRAST = 0.3
# Ink beside a line, as a share of the line's contrast, that may be a suffix or the edge of a cover.
BESIDE_INK = 0.3
# A leading 1 is one thin stroke, so less ink than that is enough to have the space before a number read.
LEADING_INK = 0.15
# Beside a name or number, any change from this size on is read, in case it is a suffix or digit on a busy ground.
BESIDE_CHANGE = 0.35
# Print whose strokes are this faint, beside the name's, is not there.
GONE_GAIN = 0.15
# No more lines of other print, or patches of added ink, are read for one pack. If more are left, it is referred.
MAX_EXTRA_READINGS = 10

# Makers step their colour codes by far more than this, and lamps shift a hue by less.
HUE_DEGREES = 32.0
# A patch of colour agrees if this share of it does; the rest may be glare, a sticker or a finger.
AGREEING_SHARE = 0.3
# A patch of colour up to this share of the face may lie wholly under a price sticker.
COVERED_PATCH_SHARE = 0.05
# New colour on more of the face than this is no price sticker.
ADDED_COLOUR_SHARE = 0.14

# Die-cutting, the pack's height above the belt and the outline's own error stay within this.
SIZE_SHARE, SIZE_MM = 0.04, 1.5

# Fewer keypoints than this agree by chance.
MIN_INLIERS = 8
# From this many keypoints, or this likeness of the identifying print, a pack resembles a reference and is no stranger.
RESEMBLING_INLIERS = 16
RESEMBLING_LIKENESS = 0.55
# A name that correlates this well, or shares this percentage of its letters, is that medicine's or its look-alike's.
NAMESAKE_LIKENESS, NAMESAKE_SPELLING = 0.85, 78
# Layouts that agree less are different artworks; those within CLOSE_LAYOUT of the best may be its other strengths.
LAYOUT_SCORE, CLOSE_LAYOUT = 0.55, 0.2
# From here on a layout is a carton's, and blisters are not looked up.
CLEAR_LAYOUT_SCORE = 0.8
# A pack found by its layout is searched for again by keypoints unless its print is this alike.
LAYOUT_LIKENESS = 0.8
# Candidates whose score is this close to the best one's are read too.
CLOSE_SCORE = 0.08
# A shortlisted reference that stands this close to the best must be ruled out before anything is confirmed.
RIVAL_STANDING = 0.6
# Where one reference is plainly the same, a line with this mismatch rules another out without being read.
PLAINLY_OTHER_MISMATCH = 0.6
# Two references whose names correlate this well, and share this percentage of letters, could be taken for each other.
LOOKALIKE_LIKENESS, LOOKALIKE_SPELLING = 0.65, 60

# A repeat on foil that differs this much from the reference is read, in case it belongs to another sheet.
ODD_REPEAT_MISMATCH = 0.45
# A sheet that lacks one pocket, or has a second sheet under it, is outside these.
WHOLE_FILL, WHOLE_SIDE_SHARE = 0.965, 0.04
# The shading of a full pocket stays below this contrast with the foil around it.
HOLE_CONTRAST = 0.3
# A fold as smooth as this is clearer than any one repeat, and has the last word.
SMOOTH_FOLD_ROUGHNESS = 0.14
