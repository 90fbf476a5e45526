"""Sorts referrals into a few causes that can be counted. A pack's own reason is too particular for that."""

from rightpack.domain.results import Outcome, Pack, Verdict

_SUBJECTS = {"detail": "form, count or maker", "print": "other print"}
_WHOLE_CAUSES = {"reference": "the reference needs attention", "look-alike": "a look-alike fits as well"}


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
