"""The checks of `tracebridge doctor`. Each failure names its fix."""
