"""Learns to rank as the ranker behind an impression log did."""
