"""Agents' profiles, as the profiles stage stores them and as runs are given them."""
