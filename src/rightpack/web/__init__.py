"""The station page and its HTTP API."""
