"""Planning, identifying and making simulation runs."""
