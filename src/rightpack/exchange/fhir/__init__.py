"""FHIR R4: requests are read, and dispenses written."""
