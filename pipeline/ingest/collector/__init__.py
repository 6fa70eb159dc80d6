"""Fetches channels, uploads and comments from the YouTube Data API v3."""
