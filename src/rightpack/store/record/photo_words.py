"""The findings that quote words from a photo. They are kept beside it, and the database deletes them with it."""

import json

import sqlalchemy as sa

from rightpack.domain.quoted_words import without_quoted_words
from rightpack.domain.results import Pack
from rightpack.store.engine.database import upsert
from rightpack.store.tables.record import photo_words, photos


def keep_with_photo(connection: sa.Connection, photo_sha256: str | None, pack: Pack) -> Pack:
    """Gives the pack as the chain may hold it. Without a stored photo, its quoted words are not kept at all."""
    recorded = without_quoted_words(pack)
    pairs = zip(pack.findings, recorded.findings, strict=True)
    quoting = [read.detail for read, kept in pairs if read.detail != kept.detail]
    if quoting and connection.scalar(sa.select(photos.c.sha256).filter_by(sha256=photo_sha256)):
        sentences = list(dict.fromkeys([*load(connection, photo_sha256, pack), *quoting]))
        upsert(
            connection, photo_words, {"photo_sha256": photo_sha256, "pack": _place(pack), "json": json.dumps(sentences)}
        )
    return recorded


def load(connection: sa.Connection, photo_sha256: str | None, pack: Pack | None = None) -> list[str]:
    """The findings about that pack, or about all in the photo, with their words."""
    query = sa.select(photo_words.c.json).filter_by(photo_sha256=photo_sha256)
    texts = connection.scalars(query.filter_by(pack=_place(pack)) if pack else query)
    return [sentence for text in texts for sentence in json.loads(text)]


def _place(pack: Pack) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in pack.outline[:2])
