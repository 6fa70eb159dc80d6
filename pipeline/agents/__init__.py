"""Creators and viewers that a language model plays."""
