"""What older entries hold and nobody may be shown. The chain cannot be changed, so it is masked whenever it is read."""

import json
import re

from rightpack.domain.quoted_words import masked, may_quote

# Without a key, a patient's fingerprint can be found by trying names. A keyed one begins with its key's name.
_UNKEYED_FINGERPRINTS = re.compile(r'"patient":\[(?:"[0-9a-f]{8}",?)+\]')


def masked_details(details: str) -> str:
    """An entry's details, still as JSON. They are the very same text unless something had to be masked."""
    details = _UNKEYED_FINGERPRINTS.sub('"patient":[]', details)
    if not may_quote(details):
        return details
    try:
        stored = json.loads(details)
    except ValueError:  # it was edited, which verifying reports
        return masked(details)
    shown = _masked_value(stored)
    return details if shown == stored else json.dumps(shown, ensure_ascii=False, separators=(",", ":"))


def _masked_value(value: object) -> object:
    match value:
        case str():
            return masked(value)
        case list():
            return list(map(_masked_value, value))
        case dict():
            return {name: _masked_value(each) for name, each in value.items()}
    return value
