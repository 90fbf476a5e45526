"""Takes the words that were read from a photo out of a step, before it is recorded."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rightpack.checking.check import Check
from rightpack.checking.steps import Action, CodeAttached, Scanned, SeenAgain, Sighting
from rightpack.store.record.photo_words import keep_with_photo

if TYPE_CHECKING:
    from sqlalchemy import Connection


def with_words_set_aside(connection: "Connection", check: Check, action: Action) -> Action:
    """The step as the chain may hold it. Its photo must be saved first, as the words are kept with that."""

    def cleared(sighting: Sighting, photo_sha256: str | None, views: tuple[str, ...] = ()) -> Sighting:
        photo_sha256 = views[sighting.pack.view] if views else photo_sha256
        return replace(sighting, pack=keep_with_photo(connection, photo_sha256, sighting.pack))

    match action:
        case Scanned():
            return replace(
                action,
                sightings=tuple(cleared(each, action.photo_sha256, action.view_sha256s) for each in action.sightings),
            )
        case CodeAttached():
            return replace(action, sighting=cleared(action.sighting, check.item(action.pack_number).photo_sha256))
        case SeenAgain():
            return replace(action, sighting=cleared(action.sighting, None, action.view_sha256s))
    return action
