"""What GitHub and people call: the webhook, the pages and the command line."""
