"""From finished runs to metrics, comparisons and verdicts: the steps that dbt cannot take."""
