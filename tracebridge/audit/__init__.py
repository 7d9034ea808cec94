"""The audit of missing links. Only `core` imports the ranker: the report and its formats are light."""
