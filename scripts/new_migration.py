"""Writes the next migration from what the table modules have gained: python scripts/new_migration.py NAME"""

import subprocess
import sys
import tempfile
from pathlib import Path

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext

from rightpack.store import schema
from rightpack.store.engine.database import sqlite_database
from rightpack.store.tables.columns import PlainText, UtcTime, metadata

TEMPLATE = '''"""{title}."""

import sqlalchemy as sa
from alembic import op

revision = "{revision}"
down_revision = "{previous}"


def upgrade() -> None:
{body}
'''


def render_plain_type(kind, item, _context):
    """A migration must not depend on code that may change later."""
    return {PlainText: "sa.Text()", UtcTime: "sa.DateTime()"}.get(type(item), False)


def main(name):
    schema.all_tables()
    with tempfile.TemporaryDirectory() as folder:
        database = sqlite_database(Path(folder, "scratch.db"), "scratch")
        schema.upgrade(database)
        with database.read() as connection:
            changes = produce_migrations(MigrationContext.configure(connection), metadata).upgrade_ops
        database.close()
    if changes.is_empty():
        sys.exit("The tables and the migrations already agree.")
    code = render_python_code(changes, render_item=render_plain_type)
    body = "\n".join(line for line in code.splitlines() if "# ###" not in line)
    previous = schema.known_formats()[-1]
    revision = f"{int(previous) + 1:04}"
    file = schema.MIGRATIONS / "versions" / f"{revision}_{name}.py"
    title = name.replace("_", " ").capitalize()
    file.write_text(TEMPLATE.format(title=title, revision=revision, previous=previous, body=body), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", file], check=True)
    print(file)


if __name__ == "__main__":
    main(*sys.argv[1:])
