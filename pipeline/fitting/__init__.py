"""Fits models to real data or to runs, and scores them on held-out data."""
