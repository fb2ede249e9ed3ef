"""A manifest as a sheet, with a row for each episode, also for those that were left out."""

from collections.abc import Iterator
from typing import IO, Any

import sheets
from inspection.episodes import Json
from inspection.export import manifest

OWN = (
    *("episode_index", "split", "site", "operator", "rig", "frames", "trimmed_s", "fingerprint"),
    *("rows_sha256", "data_file", "consent", "licence", "note", "warnings"),
)
OF_ORIGIN = ("vendor", "delivery", "record", "rights", "path")
OF_VIDEO = ("file", "from_timestamp", "shift_ms", "sha256")


def sheet(file: IO[bytes], *, excel: bool = False) -> bytes:
    summary = manifest.read_summary(file)
    headings = ["episode_id", "origin", "included", "reason", "duration_s", "task", *OWN]
    headings += [*OF_ORIGIN, "source_files", "source_sha256", "first_row", "last_row"]
    headings += [f"{key} {name}" for key in summary["cameras"] for name in OF_VIDEO]
    rows = ([row.get(name) for name in headings] for row in _rows(file, summary))
    if excel:
        return sheets.write_xlsx(sheets.Tab("Episodes", headings, list(rows)))
    return sheets.write_csv(headings, rows)


def _rows(file: IO[bytes], summary: Json) -> Iterator[dict[str, Any]]:
    origins = {each["name"]: {n: each.get(n) for n in OF_ORIGIN} for each in summary["origins"]}
    for name in manifest.LISTS:
        for row in manifest.read_rows(file, name):
            row |= {"episode_id": row["id"], "duration_s": row["seconds"]}
            row |= origins[row["origin"]] | {"included": "reason" not in row}
            if row["included"]:
                row["warnings"] = " ".join(row.get("warnings", {}).values())
                files = row["source_files"]
                row["task"] = "; ".join(row["tasks"])
                row["source_files"] = "; ".join(each["path"] for each in files)
                row["source_sha256"] = "; ".join(each["sha256"] or "" for each in files)
                row["first_row"], row["last_row"] = row["source_rows"]
                for key, video in row["videos"].items():
                    row |= {f"{key} {field}": video[field] for field in OF_VIDEO}
            yield row
