class InspectionError(Exception):
    """The input cannot be used. The message names the cause in words meant for the user."""


def cause(error: BaseException) -> str:
    """One short line on an error from a library that was given a vendor's file."""
    if isinstance(error, InspectionError):
        return str(error)
    # `strerror` leaves out the absolute path, which is no business of the report's readers.
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return str(text).strip().partition("\n")[0][:200].rstrip(".")
