"""Accounts for the whole face: every cell is shown to be the same, or gives a finding that prevents a confirmation."""

from collections.abc import Iterator, Sequence

from rightpack.domain.catalogue import Area
from rightpack.domain.picture import Array
from rightpack.domain.results import Finding, Outcome
from rightpack.recognition.compare import cells, naming
from rightpack.recognition.compare.evidence import Evidence, Obstacle
from rightpack.recognition.compare.parts import IDENTIFYING, FaceParts
from rightpack.recognition.settings import EXCUSES, OUTLINE
from rightpack.recognition.verdict.adding_up import Sum

NO_WHOLE_REPEAT = "no whole repeat"
MOST_NAMED = 4  # places of each kind
_UNSEEN = {
    Obstacle.GLARE: "glare covers {}",
    Obstacle.COVER: "something covers {}",
    Obstacle.BLUR: "{} is too blurred or small to compare",
}


def findings_of(parts: FaceParts, views: Sequence[Evidence], total: Sum, turned_away: str | None) -> list[Finding]:
    """Differences come first, then doubts, the gravest first, and then what matches.

    `turned_away` is the side of a round container's label that the last view does not show.
    """
    doubts = [*_out_of_view(parts, total, turned_away), *_unseen(parts, total), *_looking_changed(parts, views, total)]
    findings = [difference for each in views for difference in each.differences]
    differing = {each.area for each in findings}
    findings += [finding for _, finding in sorted(doubts, key=lambda each: each[0]) if finding.area not in differing]
    findings += dict.fromkeys(objection for each in views for objection in each.objections)
    if total.cells_under_marks > EXCUSES.hidden_share * parts.own.sum():
        findings.append(
            Finding("print", Outcome.NOT_VISIBLE, "stickers or pen marks hide more than a fifth of the face")
        )
    if all(each.colour_obstacle for each in views):
        findings.append(Finding("colour", Outcome.NOT_VISIBLE, views[-1].colour_obstacle or ""))
    if not any(each.differences for each in views) and not any(each.subject == "colour" for each in findings):
        findings.append(Finding("colour", Outcome.PASSED, "the colours agree"))
    failed = {each.area for each in findings if each.outcome is not Outcome.PASSED}
    return [*findings, *(each for each in _matching_lines(parts, total) if each.area not in failed)]


def tells_apart(finding: Finding) -> bool:
    """Whether it rules a rival out. A doubt of small print or colour may be a fault of the rival's own photo."""
    return finding.outcome is Outcome.FAILED or (finding.looked_changed and finding.subject not in ("print", "colour"))


def _matching_lines(parts: FaceParts, total: Sum) -> Iterator[Finding]:
    unproven = parts.own & ((total.print_margins >= 0) | (total.obstacles != Obstacle.NONE))
    shown, all_proven = set(), not unproven.any()
    for area in parts.face.lines(*IDENTIFYING):
        if (area.role, area.text) not in shown and (all_proven or not (unproven & parts.of_lines([area])).any()):
            shown.add((area.role, area.text))
            yield Finding(naming.subject_of(area), Outcome.PASSED, f"{naming.called(area)} matches", area.corners)


def _out_of_view(parts: FaceParts, total: Sum, turned_away: str | None) -> Iterator[tuple[int, Finding]]:
    # No two sheets are cut alike.
    absent = (parts.inner if parts.on_foil else parts.own) & (total.obstacles == Obstacle.OUT_OF_VIEW)
    if not absent.any():
        return
    sliver = 2 if parts.on_foil else 1  # repeats are laid on each other to the nearest cell
    word = OUTLINE.word_at_cut_cells if parts.on_foil else OUTLINE.word_cells
    lost = cells.holding(absent, *word) | (cells.holding(absent, sliver, sliver) & parts.printed & parts.inked)
    if not lost.any():
        return
    area = naming.line_at(parts, lost)
    if parts.on_foil:
        detail = f"{NO_WHOLE_REPEAT} of {naming.called(area) if area else 'the print'} is in view"
    elif turned_away:
        detail = f"{naming.called(area)} is turned away: turn the container to show more of its label's {turned_away}"
    else:
        detail = f"{naming.called(area)} is cut off by the edge of the picture"
    yield _doubt(parts, cells.clusters(lost, 1)[0], area, detail)


def _unseen(parts: FaceParts, total: Sum) -> Iterator[tuple[int, Finding]]:
    for where, area in _places(parts, total.obstacles > Obstacle.OUT_OF_VIEW):
        obstacle = Obstacle(total.obstacles[where].max())
        yield _doubt(parts, where, area, _UNSEEN[obstacle].format(naming.called(area)))


def _looking_changed(parts: FaceParts, views: Sequence[Evidence], total: Sum) -> Iterator[tuple[int, Finding]]:
    for where, area in _places(parts, total.print_margins >= 0):
        yield _doubt(parts, where, area, f"{naming.called(area)} is not clearly the same as enrolled", changed=True)
    if (coloured := total.colour_margins >= 0).any():
        looks = next((each.colour_doubt for each in reversed(views) if each.colour_doubt), "a colour is another")
        corners = naming.corners_of(parts, cells.clusters(coloured, 1)[0], None)
        yield (
            naming.gravity(None),
            Finding("colour", Outcome.NOT_VISIBLE, f"in this light, {looks}", corners, looked_changed=True),
        )


def _places(parts: FaceParts, in_doubt: Array) -> list[tuple[Array, Area | None]]:
    """The largest, and any in the name or numbers."""
    if not (in_doubt := in_doubt & parts.own).any():
        return []
    clusters = sorted(cells.clusters(in_doubt, 2), key=lambda each: not (each & parts.vital).any())
    return [(each, naming.line_at(parts, each)) for each in clusters[:MOST_NAMED]]


def _doubt(
    parts: FaceParts, where: Array, area: Area | None, detail: str, changed: bool = False
) -> tuple[int, Finding]:
    corners = naming.corners_of(parts, where, area)
    finding = Finding(naming.subject_of(area), Outcome.NOT_VISIBLE, detail, corners, looked_changed=changed)
    return naming.gravity(area), finding
