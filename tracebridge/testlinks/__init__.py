"""Which code each test is likely to test, read from source that is never built or run."""
