"""Viewer models: what to do with a slate."""
