"""The sandbox GitHub and the demo that runs on it."""
