"""Re-rankers: a slate from each viewer's top candidates."""
