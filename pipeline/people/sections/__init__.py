"""The report's sections on individuals."""
