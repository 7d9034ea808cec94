"""What a reviewer is shown of an audit: pairs of change and issue, with the words that they share."""
