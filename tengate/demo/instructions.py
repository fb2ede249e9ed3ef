"""The tasks and sites that the demo's episodes name."""

#: Those of the starter spec.
STARTER_TASKS = ("Pick into tote", "Open drawer", "Stack totes")
#: Those that the simulated arm does.
BLOCK_TASKS = tuple(f"Put the {colour} block in the tote" for colour in ("red", "yellow", "green"))
SITES = ("Site A", "Site B", "Site C")
