"""Experiments that a team really ran: as candidates, as evidence of responses, and as a check."""
