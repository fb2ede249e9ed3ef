"""One module for each subcommand of `tengate`."""
