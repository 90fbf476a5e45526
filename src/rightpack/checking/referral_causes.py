"""Sorts referrals into a few causes that can be counted. A pack's own reason is too particular for that."""

from rightpack.checking.check import CheckedPack
from rightpack.domain.results import Outcome, Pack, Verdict

_SUBJECTS = {"detail": "form, count or maker", "print": "other print"}
_WHOLE_CAUSES = {"reference": "the reference needs attention", "look-alike": "a look-alike fits as well"}


def machine_outcome(item: CheckedPack) -> tuple[Verdict, str | None]:
    """Its verdict as the day's figures count it, and why it was referred. A code in doubt needs a person too."""
    pack = item.sighting.pack
    if pack.verdict is Verdict.CONFIRMED and item.batch.doubts:
        return Verdict.REVIEW, "code in doubt"
    return pack.verdict, referral_cause(pack)


def referral_cause(pack: Pack) -> str | None:
    if pack.verdict is Verdict.CONFIRMED:
        return None
    if pack.code_conflict:
        return "code conflict"
    if pack.verdict is Verdict.UNKNOWN:
        return "resembles nothing enrolled"
    for outcome, wording in ((Outcome.FAILED, "differs"), (Outcome.NOT_VISIBLE, "not seen")):
        for finding in pack.findings:
            if finding.outcome is outcome:
                subject = finding.subject
                return _WHOLE_CAUSES.get(subject) or f"{_SUBJECTS.get(subject, subject)} {wording}"
    return "other"
