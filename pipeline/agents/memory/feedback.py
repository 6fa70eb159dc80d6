"""Feedback memory: what a creator's own items earned, step by step."""

from pipeline.simulation.creators.protocol import OwnItem


def utility(item: OwnItem, exposure_weight: float) -> float | None:
    """Weighted exposures and watches per step live; None for an item that never was."""
    if not item.exposures:
        return None
    earned = exposure_weight * sum(item.exposures) + (1 - exposure_weight) * sum(item.watches)
    return earned / len(item.exposures)
