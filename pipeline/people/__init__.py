"""Agents that each stand for one real person: planning, asking and auditing."""
