"""Doing a POST once, however often it is sent. docs/api.md has the rules."""
