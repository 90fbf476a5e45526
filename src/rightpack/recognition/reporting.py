"""Makes the reported pack out of its views: the verdict, and with it the places, count, batch print and codes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Quad
from rightpack.domain.results import Candidate, Finding, Outcome, Pack
from rightpack.imaging import geometry
from rightpack.recognition.compare.batch_print import with_batch_print
from rightpack.recognition.compare.comparison import Comparison
from rightpack.recognition.compare.places import in_real_pictures
from rightpack.recognition.compare.reading import with_reading
from rightpack.recognition.locate.bodies import looks_round
from rightpack.recognition.match.fit import Fit
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.pack_view import PackView
from rightpack.recognition.settings import CANDIDATES
from rightpack.recognition.verdict import decide
from rightpack.recognition.verdict.findings import NO_WHOLE_REPEAT
from rightpack.recognition.weighing import Trial, Weighing


def pack_of(views: Sequence[PackView], weighing: Weighing) -> Pack:
    """By print alone."""
    faces = [(trial, group) for group in weighing.by_face(views) if (trial := weighing.best_trial(group))]
    if not faces:
        return _unmatched(views, weighing.shelf)
    # The face that can confirm by itself leads, or else the one that comes nearest to it.
    faces.sort(key=lambda each: (not each[0].passed, len(each[0].face.reference.lacks)))
    (trial, group), *rest = faces
    rest = [(weighing.best_trial(views_of, trial.face.reference) or first, views_of) for first, views_of in rest]
    view, comparison = _most_telling(trial)
    if not trial.passed and (retired := _retired_match(group, weighing)):
        return replace(retired, view=view.position)
    trial = replace(trial, findings=_with_first_difference_read(trial, comparison))
    main, *others = (weighing.shown_face(*each, all_rivals=bool(rest)) for each in [(trial, group), *rest])
    fit, weighed = comparison.fit, [each for _, views_of in faces for each in views_of]
    strangers = sum(_is_stranger(each, trial, weighing.shelf) for each in views if each not in weighed)
    rivals = filter(None, (view.fit_of(weighing.shelf.face(each.id)) for each in main.rivals))
    candidates = _candidates([fit, *rivals, *view.sighted.fits], view, weighing.shelf)
    pack = decide.decide(main, others, strangers, candidates, _outline(view, fit))
    pack = replace(
        pack,
        view=view.position,
        views=sum(each.counts for each in weighed),
        reference_views=tuple(
            dict.fromkeys(sha for _, each in trial.compared for sha in each.evidence.reference_views)
        ),
        excused=any(each.evidence.excused for _, each in trial.compared),
    )
    if pack.kind is Kind.BLISTER:
        pack = _counted(pack, trial, view)
    for other, its_comparison in (each for one, _ in faces for each in one.compared if each[0] is not view):
        pack = _without_places(_dated(replace(pack, outline=_outline(other, its_comparison.fit)), its_comparison))
    return in_real_pictures(_dated(replace(pack, outline=_outline(view, fit)), comparison), fit)


def _unmatched(views: Sequence[PackView], shelf: Shelf) -> Pack:
    view = max(reversed(views), key=lambda each: (bool(each.sighted.fits), each.sighted.printed))
    sighted, outline = view.sighted, geometry.as_quad(view.sighted.outline)
    if sighted.fits and sighted.fits[0].likeness > CANDIDATES.same_artwork:
        return replace(decide.retired(sighted.fits[0].face.reference, outline), view=view.position)
    is_round = looks_round(view.picture, sighted.outline)
    return replace(
        decide.unmatched(sighted.printed, is_round, _candidates([], view, shelf), outline), view=view.position
    )


def _retired_match(views: Sequence[PackView], weighing: Weighing) -> Pack | None:
    best = views[0].sighted.fits[0]
    if best.face.reference.active or not weighing.trial(best.face, views).passed:
        return None
    return decide.retired(best.face.reference, _outline(views[0], best))


def _is_stranger(view: PackView, trial: Trial, shelf: Shelf) -> bool:
    """Whether a view that no reference fits may show another pack. A container's back and a coded side do not."""
    product_id = trial.face.reference.product_id
    coded = (each for code in view.codes for number in code.products for each in shelf.with_code(number))
    if not view.sighted.printed or any(each.product_id == product_id for each in coded):
        return False
    return not (trial.face.survey.kind is Kind.BOTTLE and looks_round(view.picture, view.sighted.outline))


def _most_telling(trial: Trial) -> tuple[PackView, Comparison]:
    """The first view that shows a difference, or else the last."""
    return next((each for each in trial.compared if each[1].evidence.differences), trial.compared[-1])


def _with_first_difference_read(trial: Trial, comparison: Comparison) -> tuple[Finding, ...]:
    """Only the reported view's differences have a place in its picture."""
    own = comparison.evidence.differences
    others = (
        each if each.outcome is not Outcome.FAILED else replace(each, seen_at=None)
        for each in trial.findings
        if each not in own
    )
    return (*(with_reading(each, comparison.fit.overlay) for each in own[:1]), *own[1:], *others)


def _outline(view: PackView, fit: Fit) -> Quad:
    return geometry.as_quad(view.outline_by(fit))


def _counted(pack: Pack, trial: Trial, reported: PackView) -> Pack:
    """A count is proven only if every view proves the same, and none shows a cover, which may be a band."""
    counts = {view: view.counting(each.fit).result for view, each in trial.compared}
    count = counts[reported]
    agreed = all((each.whole, each.units) == (count.whole, count.units) for each in counts.values())
    agreed &= not any(each.shows_a_cover for _, each in trial.compared)
    is_too_small = count.most_units is not None and pack.reason.startswith(NO_WHOLE_REPEAT)
    return replace(
        pack,
        reason=f"the piece is too small: {pack.reason}" if is_too_small else pack.reason,
        whole=count.whole and agreed,
        units=count.units if agreed and pack.product_id else None,
        units_seen=count.units_seen,
        most_units=count.most_units,
        pockets=count.pockets,
        stacked=any(each.stacked for each in counts.values()),
    )


def _dated(pack: Pack, comparison: Comparison) -> Pack:
    fit = comparison.fit
    if comparison.evidence.differences and not comparison.places:
        return pack  # a person must look anyway, and the verdict should not wait for the reader
    so_far = pack.printed_expiry, pack.printed_lot, pack.whole is False
    if so_far not in comparison.batch_print:
        on_overlay = replace(pack, outline=geometry.as_quad(fit.placement.outline)) if fit.unrolled else pack
        read = [place.lines_read for place in comparison.places]
        dated = with_batch_print(on_overlay, fit.overlay.picture, read, fit.overlay, comparison.other_new_print())
        comparison.batch_print[so_far] = dated.printed_expiry, dated.printed_lot
    expiry, lot = comparison.batch_print[so_far]
    return replace(pack, printed_expiry=expiry, printed_lot=lot)


def _without_places(pack: Pack) -> Pack:
    expiry, lot = pack.printed_expiry, pack.printed_lot
    return replace(
        pack, printed_expiry=expiry and replace(expiry, seen_at=None), printed_lot=lot and replace(lot, seen_at=None)
    )


def _candidates(ranked: Sequence[Fit], view: PackView, shelf: Shelf) -> tuple[Candidate, ...]:
    scored = [(each.face.reference.id, each.score) for each in ranked]
    # Those that were only shortlisted rank below all that were laid on the pack.
    scored += [(reference_id, 0.1 * standing) for reference_id, standing in view.sighted.shortlist]
    candidates: dict[str, Candidate] = {}
    ceiling = 1.0
    for reference_id, score in scored:
        reference = shelf.references[reference_id]
        if reference.active and reference.product_id not in candidates and len(candidates) < CANDIDATES.most_reported:
            ceiling = float(np.clip(score, 0, ceiling))
            candidates[reference.product_id] = Candidate(reference.product_id, round(ceiling, 3), reference_id)
    return tuple(candidates.values())
