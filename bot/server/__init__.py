"""The processes of a running instance, and the supervisor that keeps them up."""
