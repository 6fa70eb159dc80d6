"""Fits the viewer to an impression log. DuckDB aggregates, so memory does not grow with the log."""
