"""Faults that a user can understand and mend. Doubt about a pack is a verdict, never one of these."""


class RightpackError(Exception):
    """The message names the cause in plain words and is safe to show."""


class InputError(RightpackError):
    """A file, row or argument cannot be used."""


class NotFoundError(InputError):
    """No product, reference, order or record has that id."""


class ConflictError(RightpackError):
    """The step is not allowed in the present state."""


class NotAllowedError(RightpackError):
    """The person's role does not permit the step."""


class StoreError(RightpackError):
    """The store cannot be opened, read or written. The step was not recorded."""
