"""Background jobs: each reads current state, decides, and applies the result idempotently."""
