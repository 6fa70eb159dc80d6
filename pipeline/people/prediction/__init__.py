"""Agents that each stand for one real person, and how well they do."""
