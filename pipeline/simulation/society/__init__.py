"""Viewers as a society: who knows whom, who comes how often, and how tastes move."""
