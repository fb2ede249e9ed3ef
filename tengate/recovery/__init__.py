"""Backing up, restoring and checking a whole installation. docs/recovery.md has the format."""
