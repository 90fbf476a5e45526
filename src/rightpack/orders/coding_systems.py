"""Coding systems, as FHIR and HL7 v2 name them. A code means something only within its system."""

import re

from rightpack.orders.import_rules import ImportRules
from rightpack.orders.model import Identifier, Naming

GTIN_SYSTEM = "https://www.gs1.org/gtin"
PRODUCT_SYSTEM = "urn:rightpack:product"

# By the label that such a code may have in the catalogue.
_SYSTEMS = {
    "GTIN": f"{GTIN_SYSTEM} http://www.gs1.org/gtin urn:oid:2.51.1.1 urn:oid:1.3.160 GTIN EAN UPC",
    "NDC": "http://hl7.org/fhir/sid/ndc urn:oid:2.16.840.1.113883.6.69 NDC",
    "PZN": "http://fhir.de/CodeSystem/ifa/pzn urn:oid:1.2.276.0.76.4.6 PZN",
    "SNOMED": "http://snomed.info/sct urn:oid:2.16.840.1.113883.6.96 SCT SNM",
    "RXNORM": "http://www.nlm.nih.gov/research/umls/rxnorm urn:oid:2.16.840.1.113883.6.88 RXNORM",
    "ATC": "http://www.whocc.no/atc http://fhir.de/CodeSystem/bfarm/atc urn:oid:2.16.840.1.113883.6.73 WC ATC",
}
_LABELS = {name.casefold(): label for label, names in _SYSTEMS.items() for name in names.split()}
_OF_PACKS = ("GTIN", "NDC", "PZN")
_LOCAL = re.compile(r"L|LOCAL|99\w+", re.IGNORECASE)  # HL7's table 0396


def system_label(system: str) -> str:
    return _LABELS.get(system.casefold(), system)


def coded(code: str, system: str | None, rules: ImportRules) -> Identifier | None:
    """The identifier that a code is within its system. None for an ATC code, which covers every strength."""
    label = _LABELS.get((system or "").casefold())
    if label == "ATC":
        return None
    if label == "GTIN":
        naming = Naming.GTIN
    elif system == PRODUCT_SYSTEM:
        naming = Naming.PRODUCT_ID
    elif not system or _LOCAL.fullmatch(system) or rules.owns(system):
        naming = Naming.CODE
    else:
        naming = Naming.CONCEPT if label in ("SNOMED", "RXNORM") else Naming.FOREIGN
    return Identifier(naming, code, system, optional=label not in _OF_PACKS and naming is not Naming.PRODUCT_ID)
