"""What every stage's Great Expectations suite is run and logged with."""
