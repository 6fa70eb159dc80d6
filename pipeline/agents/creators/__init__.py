"""CreAgent's creators."""
