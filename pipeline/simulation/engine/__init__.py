"""The step loop, its state, its events and its guards."""
