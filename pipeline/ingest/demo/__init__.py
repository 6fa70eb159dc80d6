"""A seeded synthetic dataset with the shape of real YouTube comments."""
