"""Studies: what is planted in a run, and what its viewers are asked. dbt works out the measures."""
