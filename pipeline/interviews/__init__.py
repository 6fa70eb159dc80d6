"""Asking agents, and interviewing people."""
