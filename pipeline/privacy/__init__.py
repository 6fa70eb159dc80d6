"""Consent, export with suppression, and forgetting a person."""
