"""Creator policies: what to make next."""
