"""Commands that set up, serve and look after a station."""
