"""Who uploads on each day: a model fitted to the dates of real videos, and its forward run."""
