"""How well agents predict what was held out."""
