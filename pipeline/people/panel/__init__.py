"""A survey panel, its codebook and its interviews, from raw/ to the `panel` tables."""
