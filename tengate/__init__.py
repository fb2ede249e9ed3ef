import old_paths  # noqa: F401
