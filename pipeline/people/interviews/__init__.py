"""Interviews with real people, and their transcripts."""
