"""Scores each cell of a piece against its reference. Nothing passes by default."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.bands import band_through, has_new_stripe
from rightpack.recognition.compare.hue_only import changed_in_hue
from rightpack.recognition.compare.ink import Tones, added_to_foil, sharpness_kept, unmatched_ink
from rightpack.recognition.compare.networks import SCREENED, Differences, differences, screened_in
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.compare.reference_views import ReferenceView
from rightpack.recognition.compare.spacing import slips
from rightpack.recognition.compare.witness import is_spelt_otherwise, misread_cells, unsure_number_cells
from rightpack.recognition.describe.strokes import local_correlation
from rightpack.recognition.settings import BANDS, BENDING, COMPARATOR, INK, LEGIBILITY, MARGINS, OUTLINE, READER
from rightpack.recognition.threads import computed_once, on_all_cores


@dataclass(frozen=True, eq=False)
class Scores:
    """Planes over the cells of one piece."""

    piece: Piece
    found: Differences
    margins: Array  # that the print or its ink is another, less the allowances
    hidden: Array  # covered, or written over
    illegible: Array
    burnt: Array  # by light, so that faint print would not show
    unaligned: Array  # on a bent sheet; what looks different there proves nothing
    at_edge: Array  # of the sheet or of its reference, where a glyph may be cut through

    @property
    def changed(self) -> Array:
        """Seen, and in doubt."""
        return np.asarray(self.piece.cells & (self.margins >= 0) & ~self.hidden)

    @property
    def plainly_changed(self) -> Array:
        return np.asarray(
            self.piece.cells & (self.margins >= MARGINS.plain) & ~self.hidden & ~self.unaligned & ~self.at_edge
        )

    @computed_once
    def vetoes(self) -> Array:
        """Where one repeat's word counts against all the others: clear of covers, and of the sheet's edge."""
        parts = self.piece.parts
        if not parts.face.repeats or self.margins.max() < 0:
            return np.zeros_like(self.hidden)
        if parts.has_many_repeats:
            limits = np.where(parts.vital, MARGINS.unoutvoted, MARGINS.plain)
        else:  # one or two others outvote little, and nothing in a number
            limits = np.where(parts.numbers, 0, MARGINS.unoutvoted)
        loud = self.margins >= self.piece.of_face(limits)
        return np.asarray(loud & ~self.found.near_cover & ~self.hidden & ~self.at_edge)

    @property
    def in_doubt(self) -> Array:
        return np.asarray(self.changed | self.hidden | self.illegible)

    @property
    def has_new_stripe(self) -> bool:
        """On endless print. It lies on few of the repeats, so the others would outvote it."""
        piece, marked = self.piece, self.in_doubt & ~self.unaligned
        if not piece.parts.has_many_repeats or np.count_nonzero(marked) < BANDS.least_cells:
            return False
        is_rough = piece.overlay.table is None  # so the sheet's own edge may lie within its outline
        usable = piece.cells & ~(cells.grown(self.at_edge, OUTLINE.cut_cells) & is_rough)
        return has_new_stripe(piece.overlay.known, piece.overlay.seen_on_sheet, usable, marked)


def pieces_compared(pieces: Sequence[Piece], asked: Array) -> list[Differences]:
    """`asked` are cells of the face that the comparator must see whatever the screen says. Numbers always are."""
    jobs = [
        (piece, piece.of_face(asked | numbers)) for piece, numbers in zip(pieces, _number_cells(pieces), strict=True)
    ]
    return on_all_cores(lambda job: _compared(*job), jobs[::-1])[::-1]  # the caller takes the largest


def _compared(piece: Piece, wanted: Array) -> Differences:
    known, seen = piece.overlay.known, piece.overlay.seen_on_sheet
    if (piece.cells & ~wanted).any():
        wanted = wanted | screened_in(known, seen, piece.fold)
    return differences(known, seen, wanted & piece.cells, piece.fold)


def score_piece(
    piece: Piece,
    found: Differences,
    further: Callable[[], Sequence[ReferenceView]],
    earlier: Sequence[Scores],
    final: Array,
) -> Scores:
    """A band that lies on the sheet's `earlier` pieces may end on this one.

    In the `final` cells of the face nothing excuses a plain difference, so one there spares the slower checks.
    """
    parts, tones = piece.parts, (Tones.of(piece.overlay.known), Tones.of(piece.overlay.seen_on_sheet))
    inner, printed = piece.of_face(parts.inner), piece.of_face(parts.printed)
    if parts.face.repeats:
        band = _band_on(piece, found, earlier)
        found.covered[band] = np.maximum(found.covered[band], 0)
    lone, faded = unmatched_ink(*tones, piece.cells & printed, parts.on_foil)
    if parts.has_many_repeats:
        lone |= added_to_foil(*tones, piece.cells & printed) & ~piece.of_face(parts.vital)
    lone &= inner & ~piece.of_face(parts.in_poor_lines) & ~cells.grown(found.covers >= 0, 2)
    found.changed[lone] = np.maximum(found.changed[lone], INK.lone_margin)
    # A faint mark on blank ground may be a stain or embossing, which is for another look or a person to say.
    faint = ~printed & (tones[0].contrast < INK.bold_levels) & (tones[1].contrast < INK.stain_levels)
    found.changed[faint] = np.minimum(found.changed[faint], MARGINS.unoutvoted)
    if (near := piece.cells & (found.planes.max(axis=0) > MARGINS.consult)).any():
        found = _with_further_views(piece, found, near, further())
    burnt = (tones[1].palest > LEGIBILITY.burnt_level) & (tones[1].contrast < 1)

    def less_allowances() -> tuple[Array, Array]:
        """The margins, and the illegible cells."""
        illegible, fine = _illegible_and_fine(piece, found)
        allowance = np.where(inner, MARGINS.fine_print * fine, MARGINS.near_rim).astype(np.float32)
        margins = np.maximum(found.changed - allowance, np.where(inner, found.recoloured, SCREENED))
        return margins, illegible | (faded & ~fine)

    def scored(margins: Array, illegible: Array) -> Scores:
        hidden, suspect = _hidden_and_suspect(piece, found, margins, earlier)
        margins = np.where(suspect, np.float32(MARGINS.plain - 0.1), margins)
        return Scores(piece, found, margins, hidden, illegible, burnt, _unaligned(piece), _at_edge(piece))

    final = piece.of_face(final)
    is_suspect = (np.maximum(found.changed, found.recoloured)[final] >= MARGINS.plain).any()
    if is_suspect and (scores := scored(*less_allowances())).plainly_changed[final].any():
        return scores
    np.maximum(found.changed, changed_in_hue(piece, tones[0]), out=found.changed)
    margins, illegible = less_allowances()
    return scored(_with_slips(piece, found, _witnessed(piece, margins)), illegible | unsure_number_cells(piece))


def _band_on(piece: Piece, found: Differences, earlier: Sequence[Scores]) -> Array:
    covered = piece.cells & (found.covered >= 0)
    for other in (each for each in earlier if each.hidden.any()):
        covered |= piece.cells_at(other.piece, other.hidden & (other.found.covered >= 0))
    return band_through(piece.overlay.known, piece.overlay.seen_on_sheet, covered)


def _illegible_and_fine(piece: Piece, found: Differences) -> tuple[Array, Array]:
    """The cells that the picture shows too poorly, and those that the reference does, which are not required."""
    parts, fine = piece.parts, piece.of_face(piece.parts.in_poor_lines)
    illegible = piece.cells & ~fine & (found.illegible >= LEGIBILITY.blurred)
    if illegible.any():
        kept = sharpness_kept(piece.overlay.known, piece.overlay.seen_on_sheet)
        illegible &= (kept < LEGIBILITY.sharpness_share) | (
            (found.illegible >= 0) & (piece.of_face(parts.identifying) | (kept < LEGIBILITY.as_sharp_share))
        )
    # The pair is no more legible than the reference, so plainly legible print spares the second pass.
    unsure = cells.grown((illegible | (piece.cells & (found.changed > MARGINS.consult))) & ~fine, 1)
    if (unsure := unsure & cells.grown(found.illegible > LEGIBILITY.unprotected - 1, 1)).any():
        on_face = np.zeros(parts.shape, bool)
        piece.of_face(on_face)[...] = unsure
        fine = fine | piece.of_face(parts.illegible(on_face))
    illegible &= ~fine
    return illegible & cells.holding(cells.grown(illegible, 1), 3, 6), fine


def _witnessed(piece: Piece, margins: Array) -> Array:
    """A number and a misreading each weigh against a place. They make its difference plain only if both speak."""
    in_numbers, is_strip = piece.of_face(piece.parts.numbers), piece.parts.on_foil and not piece.parts.has_many_repeats
    weighed = (margins + (MARGINS.in_strip_numbers if is_strip else MARGINS.in_numbers) * in_numbers).astype(np.float32)
    misread = misread_cells(piece, weighed)
    most = np.where(misread & in_numbers & (weighed >= 0), MARGINS.plain, MARGINS.plain - 0.1)
    return np.asarray(np.maximum(margins, np.minimum(weighed + READER.accused_margin * misread, most)), np.float32)


def _with_slips(piece: Piece, found: Differences, margins: Array) -> Array:
    """A slip in a line's spacing leaves a strong doubt. It is a plain difference if the reader finds one there too.

    What differs plainly already, such as a letter that a tab cuts through, is judged by itself.
    """
    unexplained = (
        (area, where) for area, where in slips(piece, found.changed) if (margins[where] < MARGINS.plain).all()
    )
    for at, (area, where) in enumerate(unexplained):
        is_plain = at < READER.most_lines and is_spelt_otherwise(piece, area)
        margins[where] = np.maximum(margins[where], MARGINS.plain if is_plain else MARGINS.plain - 0.1)
    return margins


def _hidden_and_suspect(
    piece: Piece, found: Differences, margins: Array, earlier: Sequence[Scores]
) -> tuple[Array, Array]:
    """Print that is half hidden looks changed. It stays unseen, but says nothing against the pack.

    What looks plainly changed beside a cover is suspect: it is no proof, and still has its vote.
    """
    parts, covers, is_plain = piece.parts, found.covers, margins >= MARGINS.plain
    hidden = piece.cells & piece.of_face(parts.inner) & (covers >= 0)
    on_cover = (found.covered > MARGINS.cover_nearby) | (found.pen > 0)
    for other in (each for each in earlier if each.hidden.any()):
        odd = other.hidden | (other.found.planes.max(axis=0) > MARGINS.consult)
        on_cover |= cells.grown(piece.cells_at(other.piece, cells.joined_to(odd, other.hidden, 2)), 2)
    at_cover = cells.joined_to((piece.cells & (margins >= 0)) | hidden, on_cover, 2)
    at_cover &= ~(is_plain & piece.of_face(parts.vital) & ~found.near_cover)
    suspect = at_cover & is_plain & (margins > covers) & piece.of_face(parts.printed)
    return (hidden | at_cover) & ~suspect, suspect


def _at_edge(piece: Piece) -> Array:
    parts = piece.parts
    at_edge = cells.grown(piece.overlay.shared[::2, ::2] == 0, OUTLINE.cut_cells) & parts.on_foil
    if parts.face.repeats and not parts.face.survey.frame_px:  # such a reference's edge is known only roughly
        at_edge |= ~piece.of_face(parts.clear_of_edge)
    return np.asarray(at_edge)


def _unaligned(piece: Piece) -> Array:
    overlay = piece.overlay
    is_whole_and_flat = overlay.placement.flat and overlay.size_px == overlay.face.size_px
    if is_whole_and_flat or not piece.parts.on_foil:
        return np.zeros_like(piece.cells)
    likeness = local_correlation(overlay.known_strokes, overlay.bent_strokes, BENDING.aligned_span_px // 2)
    return cells.grown(likeness[::2, ::2] < BENDING.aligned_likeness, 2)


def _number_cells(pieces: Sequence[Piece]) -> Iterator[Array]:
    """For each piece, over the whole face. On a sheet, those of a few repeats that are in view."""
    repeats = Counter[str]()
    for piece in pieces:
        parts, boxes = piece.parts, []
        for area, box in parts.number_boxes if parts.on_foil else ():
            is_wanted = repeats[area.text] < COMPARATOR.repeats_in_full
            if is_wanted and piece.holds(box):
                repeats[area.text] += 1
                boxes.append(box)
        yield cells.within(boxes, parts.shape) if parts.on_foil else parts.numbers


def _with_further_views(piece: Piece, found: Differences, near: Array, views: Sequence[ReferenceView]) -> Differences:
    """The mean over the reference's views, in the cells that the first left near a doubt.

    Where two enrolled photos plainly disagree, as where one has glare or a thumb, the one that the pack matches
    stands, unless a name or number is at stake. A learnt view only ever settles a slight doubt of print, and raises
    none. One that a pharmacist vouched for settles it alone, since the others would outvote it.
    """
    if not views:
        return found
    own = np.maximum(found.planes, MARGINS.clear)
    total, votes, overruled, vouched = own.copy(), np.ones(near.shape), np.zeros_like(near), np.zeros_like(near)
    learnt_total, learnt_votes = np.zeros_like(own[:2]), np.zeros(near.shape)
    slight = ~cells.grown(own[:2].max(axis=0) >= MARGINS.plain, 1)
    for view in views:
        voting = near & piece.of_face(view.cells) & (slight | (not view.learnt))
        theirs = differences(view.picture[piece.overlay.window], piece.overlay.seen, voting)
        voting &= theirs.illegible < np.maximum(found.illegible, 0)
        margins = np.maximum([cells.spread(each) for each in theirs.planes], MARGINS.clear)
        if view.learnt:
            learnt_total, learnt_votes = learnt_total + margins[:2] * voting, learnt_votes + voting
            vouched |= voting & view.vouched & (margins[:2].max(axis=0) < MARGINS.consult)
        else:
            total, votes = total + margins * voting, votes + voting
            overruled |= voting & (margins[:4].max(axis=0) < MARGINS.consult)
    mean = np.where(votes > 1, total / votes, found.planes).astype(np.float32)
    faulty = cells.joined_to(own[:4].max(axis=0) >= 0, own[:4].max(axis=0) >= MARGINS.plain / 2, 1)
    mean[:4, faulty & overruled & ~piece.of_face(piece.parts.identifying)] = MARGINS.consult
    mean[:2] = np.minimum(mean[:2], (total[:2] + learnt_total) / (votes + learnt_votes))
    vouched &= ~piece.of_face(piece.parts.unteachable)
    mean[:2, vouched] = np.minimum(mean[:2, vouched], MARGINS.consult)
    return Differences(mean)
