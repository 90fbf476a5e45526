"""The station's time zone, in which days begin and every time is shown."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfoNotFoundError

from tzlocal import get_localzone_name

from rightpack.domain.errors import InputError


def local_day(day: date) -> tuple[datetime, datetime]:
    """When the day begins, and when the next one does."""
    if not 1971 <= day.year <= 2999:
        raise InputError(f"{day} is not a date of any record")
    return datetime.combine(day, time()).astimezone(), datetime.combine(day + timedelta(days=1), time()).astimezone()


def zone_name() -> str:
    """The station's time zone, such as Europe/Berlin, or its offset if the system knows no name."""
    try:
        name = get_localzone_name()
    except ZoneInfoNotFoundError:
        name = None
    return name or f"UTC{datetime.now().astimezone():%z}"


def local_text(moment: datetime) -> str:
    """The station's time with its zone's abbreviation, which tells apart the doubled hour when summer time ends."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S %Z}"
