"""Dagster's definitions, and the receipts and publishing that they rest on."""
