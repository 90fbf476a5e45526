"""The scale of each rig. Stations that share a store tell their rigs apart by name."""

from dataclasses import asdict, dataclass

import sqlalchemy as sa

from rightpack.domain.catalogue import Calibration
from rightpack.domain.people import Person, Role
from rightpack.store.record import audit
from rightpack.store.tables.rigs import calibrations

_OF_RIG = sa.select(*calibrations.c["px_per_mm", "width_px", "height_px"]).filter_by(rig=sa.bindparam("rig"))


@dataclass(frozen=True, slots=True)
class _RigScale:
    rig: str
    calibration: Calibration | None


def load_calibration(connection: sa.Connection, rig: str) -> Calibration | None:
    row = connection.execute(_OF_RIG, {"rig": rig}).first()
    return None if row is None else Calibration(*row)


def save_calibration(connection: sa.Connection, rig: str, calibration: Calibration | None, by: Person) -> None:
    """Saves the rig's scale, on record. None removes it."""
    by.require(Role.PHARMACIST, "calibrate a rig")
    connection.execute(calibrations.delete().filter_by(rig=rig))
    if calibration:
        connection.execute(calibrations.insert(), {"rig": rig, **asdict(calibration)})
    action = "calibrated" if calibration else "calibration_removed"
    audit.append(connection, audit.Event(action, by, details=_RigScale(rig, calibration)))
