"""rightpack prove"""

import hashlib
from pathlib import Path

import pytest

from rightpack.recognition.fingerprint import rules_fingerprint
from rightpack.store.record import audit
from tests.camera.rig import Box, belt, write_film

CHALLENGE = "expected,note\nA,\nnone,<b>40 mg</b> for 20 mg\nB,\n"


@pytest.fixture
def prove(pharmacy, rightpack):
    def run(labels, challenge=CHALLENGE):
        Path("challenge.csv").write_text(challenge)
        film = write_film("belt.avi", belt([Box(label) for label in labels], step=24))
        return rightpack("prove", "challenge.csv", film, "--out", "proof.html", "--by", "Inspector")

    return run


def test_the_report_names_what_was_tried_and_its_hash_is_on_record(prove, pharmacy):
    assert prove(["A", "like A", "B"]).status == 0
    report = Path("proof.html").read_text()
    for words in ("Passed.", "Inspector", rules_fingerprint(), "256 &times; 192", "Approved by", "&lt;b&gt;40 mg"):
        assert words in report
    with pharmacy.read() as connection:
        (entry,) = audit.search(connection, audit.EntryFilter(action="challenge_run"))
    assert hashlib.sha256(Path("proof.html").read_bytes()).hexdigest() in entry.details
    assert "exists already" in prove(["A"]).err


@pytest.mark.parametrize(
    ("labels", "found"),
    [
        (["A", "A", "B"], "Wrongly confirmed"),
        (["A", "like A", "C"], "Wrongly confirmed"),
        (["dazzled A", "like A", "B"], "Referred"),
        (["A", "like A"], "Not seen"),
        (["A", "like A", "B", "stranger"], "No further pack"),
    ],
)
def test_any_departure_fails(prove, labels, found):
    assert prove(labels).status == 1
    report = Path("proof.html").read_text()
    assert "Failed." in report and found in report


@pytest.mark.parametrize(
    ("challenge", "cause"),
    [
        ("expected\nA\nB\n", "both right packs and wrong ones"),
        ("expected\nZ\nnone\n", "row 2: Z is not enrolled"),
        ("expected,note\nA,\n,forgotten\nnone,\n", "row 3: expected is empty"),
    ],
)
def test_a_list_that_proves_nothing_is_refused(prove, challenge, cause):
    ran = prove([], challenge)
    assert (ran.status, cause in ran.err, Path("proof.html").exists()) == (2, True, False)
