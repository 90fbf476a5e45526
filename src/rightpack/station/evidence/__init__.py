"""Pictures that show a person why a pack got its verdict."""

from rightpack.station.evidence.picture import explain

__all__ = ["explain"]
