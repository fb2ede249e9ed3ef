"""Comments among the team, and messages to webhooks and Slack."""
