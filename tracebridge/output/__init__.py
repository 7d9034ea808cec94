"""Writing people's text into terminals, spreadsheets and pages so that it stays text."""
