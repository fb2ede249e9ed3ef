"""The sending side of `tengate send`. Imports no Django."""
