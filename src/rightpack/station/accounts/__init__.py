"""Who may use a station, and who is acting."""
