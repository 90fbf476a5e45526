"""Pick lists, delivery notes and recall lists, as CSV files or workbooks."""
