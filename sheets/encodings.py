"""Bytes to text."""

from sheets.errors import SheetError, quoted


def decode(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, and a note if an encoding other than Unicode had to be worked out."""
    name = encoding or detect(data)
    if name is None:
        raise SheetError("This is not a sheet. Save it as CSV, TSV, XLSX or ODS.")
    try:
        text = data.decode(name)
    except LookupError:
        raise SheetError(f"{quoted(name)} is not a known encoding.") from None
    except UnicodeError:
        raise SheetError(f"The file is not valid {name} text.") from None
    certain = encoding or name.startswith(("ascii", "utf-"))
    advice = "If letters look wrong, save the sheet as CSV UTF-8."
    return text, None if certain else f"The text was read as {name}. {advice}"


def detect(data: bytes) -> str | None:
    """Python's name for the likeliest encoding, or None if the data is not text."""
    import chardet  # Kept out of the start-up of processes that read no text.

    # All of the data, because the one accented name may be on the last row.
    return chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=max(len(data), 1),
        prefer_superset=False,
        compat_names=False,
    )["encoding"]
