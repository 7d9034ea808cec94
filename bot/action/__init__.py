"""The GitHub Action: the App's answer to one pull request, with no server and no checkout."""
