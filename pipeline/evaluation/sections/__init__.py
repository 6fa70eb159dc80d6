"""The report's sections on results."""
