"""Issues as people export them: from gh, from the API, from a backup or from a spreadsheet."""
