"""The pages that people sign in to: repositories, audits, review and suggestions."""
