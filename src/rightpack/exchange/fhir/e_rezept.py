"""What a German e-prescription (the KBV's profile of a FHIR Bundle) says in places of its own."""

from datetime import date, timedelta

from rightpack.domain.errors import InputError
from rightpack.exchange.fhir.bundle import BundleEntry, Json, extension
from rightpack.exchange.periods import months_later, validity
from rightpack.orders.model import Validity

ID_SYSTEM = "https://gematik.de/fhir/erp/NamingSystem/GEM_ERP_NS_PrescriptionId"
_ID_SYSTEMS = (ID_SYSTEM, "https://gematik.de/fhir/NamingSystem/PrescriptionID")
_EXTENSION = "https://fhir.kbv.de/StructureDefinition/KBV_EX_ERP_"
_UNCODED_SYSTEM = "https://fhir.kbv.de/CodeSystem/KBV_CS_ERP_Medication_Type"
_UNCODED = {"wirkstoff": "names only an ingredient", "rezeptur": "is to be compounded", "freitext": "is free text"}
# How long it may be redeemed after the day of its issue. The insurer may stop paying sooner.
_MONTHS = 3
_DAYS_OF_A_PART = 365
_DAYS_BY_CATEGORY = {"01": 7, "02": 6}  # narcotics (BtMVV § 12), and thalidomide and its like (AMVV § 3a)


def prescription_id(entry: BundleEntry) -> str | None:
    """The E-Rezept id of the entry's Bundle. None if it is no German e-prescription."""
    identifier = entry.bundle.identifier
    return str(identifier["value"]).strip() if identifier.get("system") in _ID_SYSTEMS else None


def refuse_uncoded(medication: Json) -> None:
    for coding in medication.get("code", {}).get("coding", ()):
        if coding.get("system") == _UNCODED_SYSTEM:
            what = _UNCODED.get(coding.get("code"), "has no PZN")
            raise InputError(f"its medicine {what}: a pharmacist must choose the product, and order it by its PZN")


def redemption_period(request: Json, medication: Json) -> Validity:
    """When the prescription may be redeemed. Each part of a repeat one ("Mehrfachverordnung") states its own."""
    try:
        issued = date.fromisoformat(request.get("authoredOn", "")[:10])
        last_day = months_later(issued, _MONTHS)
        repeat, start = extension(request, f"{_EXTENSION}Multiple_Prescription"), None
        period = extension(repeat, "Zeitraum").get("valuePeriod", {})
        if period or extension(repeat, "Kennzeichen").get("valueBoolean", False) is not False:
            start = period["start"]
            last_day = date.fromisoformat(period["end"]) if "end" in period else issued + timedelta(_DAYS_OF_A_PART)
        category = extension(medication, f"{_EXTENSION}Medication_Category").get("valueCoding", {}).get("code")
        if category in _DAYS_BY_CATEGORY:
            last_day = min(last_day, issued + timedelta(_DAYS_BY_CATEGORY[category]))
    except InputError:
        raise
    except (KeyError, ValueError, OverflowError):
        raise InputError("its day of issue (authoredOn) or its redemption period is missing, or is no date") from None
    return validity(start, last_day.isoformat())
