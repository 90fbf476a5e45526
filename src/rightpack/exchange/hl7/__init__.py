"""HL7 v2 pharmacy orders."""
