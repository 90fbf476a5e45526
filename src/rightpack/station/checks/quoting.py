"""Takes the words that were read from a photo out of a step, before it is recorded."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rightpack.checking.check import Check
from rightpack.checking.steps import Action, CodeAttached, Scanned, Sighting
from rightpack.store.record.photo_words import keep_with_photo

if TYPE_CHECKING:
    from sqlalchemy import Connection


def with_words_set_aside(connection: "Connection", check: Check, action: Action) -> Action:
    """The step as the chain may hold it. Its photo must be saved first, as the words are kept with that."""

    def cleared(sighting: Sighting, photo_sha256: str | None) -> Sighting:
        return replace(sighting, pack=keep_with_photo(connection, photo_sha256, sighting.pack))

    match action:
        case Scanned():
            return replace(action, sightings=tuple(cleared(each, action.photo_sha256) for each in action.sightings))
        case CodeAttached():
            return replace(action, sighting=cleared(action.sighting, check.item(action.pack_number).scan.photo_sha256))
    return action
