"""Rankers: a score for each viewer and item."""
