"""A data folder with its settings, and what every stage needs of them."""
