"""The forecast of uploads, and its test on the past."""
