"""The default ranker: a learned mix of text, time, people and earlier links."""
