"""The REST and GraphQL endpoints."""
