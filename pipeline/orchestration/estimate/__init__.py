"""Dry runs, cost and limits, before a model is paid."""
