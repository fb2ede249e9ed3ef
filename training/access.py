"""Who may read what. An outsider gets 404, and a member without the right 403."""
