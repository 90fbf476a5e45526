"""The serials of packs that a check found damaged, or that left their delivery again."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_STEPS = (
    "'scan', 'code', 'resolve', 'take_out', 'count', 'lot', 'damage', 'acknowledge', 'second_check', 'undo', "
    "'finish', 'return'"
)
_OF_ORDERS = "FROM audit_entries e JOIN audit_subjects s ON s.sequence = e.sequence WHERE s.kind = 'order'"


def upgrade() -> None:
    marks = op.create_table(
        "serial_marks",
        sa.Column("serial", sa.Text(), nullable=False),
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("fault", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["order_id"], ["orders.id"], name=op.f("fk_serial_marks_order_id")),
        sa.PrimaryKeyConstraint("serial", "order_id", name=op.f("pk_serial_marks")),
    )
    op.create_index(op.f("ix_serial_marks_order_id"), "serial_marks", ["order_id"], unique=False)
    connection = op.get_bind()
    touched = f"SELECT s.value {_OF_ORDERS} AND e.action IN ('damage', 'return', 'take_out')"
    steps = sa.text(f"SELECT e.details {_OF_ORDERS} AND s.value = :id AND e.action IN ({_STEPS}) ORDER BY e.sequence")
    for order_id, order in connection.execute(sa.text(f"SELECT id, json FROM orders WHERE id IN ({touched})")).all():
        faults = _faults(list(connection.scalars(steps, {"id": order_id})), json.loads(order).get("direction") == "in")
        op.bulk_insert(marks, [{"serial": each, "order_id": order_id, "fault": faults[each]} for each in faults])


def _faults(details: list[str], is_delivery: bool) -> dict[str, str]:
    steps = list(map(json.loads, details))
    undone = {step["step_number"] for step in steps if step["kind"] == "undo"}
    codes, damaged, gone = {}, set[int](), set[int]()
    for step in (step for number, step in enumerate(steps, start=1) if number not in undone):
        if step["kind"] == "scan":
            for number, sighting in enumerate(step["sightings"], start=step["first_pack_number"]):
                codes[number] = sighting["pack"]["codes"]
        elif step["kind"] == "code":
            codes[step["pack_number"]] = step["sighting"]["pack"]["codes"]
        elif step["kind"] == "damage":
            damaged.add(step["pack_number"])
        elif is_delivery and step["kind"] in ("take_out", "return"):
            gone.update(step.get("pack_numbers") or [step["pack_number"]])
    faults: dict[str, str] = {}
    for fault, numbers in (("sent back", gone), ("damaged", damaged)):
        for own in (codes.get(number, ()) for number in numbers):
            products = [code["products"][0]["value"] for code in own if code["products"]]
            serials = [f"{product}/{code['serial']}".upper() for product in products for code in own if code["serial"]]
            faults |= dict.fromkeys([*serials, *(f"SSCC/{code['sscc']}" for code in own if code.get("sscc"))], fault)
    return faults
