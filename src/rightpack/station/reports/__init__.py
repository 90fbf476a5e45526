"""What leaves the station: JSON, pages to print, and searches of the record."""
