"""Viewers that a language model plays, and those distilled from them."""
