"""What a runner prints, as a log of bounded size and a measure of progress."""

import codecs
import re

MOST_CHARACTERS = 200_000
CUT = "[Earlier output was left out.]\n"
PROGRESS = re.compile(r"progress: *([0-9]{1,15})/([0-9]{1,15}) *(.*)")
#: Colours and cursor movements, and characters that a page or a database cannot hold.
CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class RunLog:
    def __init__(self) -> None:
        self.progress = (0, 0, "Running the command")
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._lines = self._open_line = ""

    def add(self, output: bytes) -> None:
        *lines, rest = (self._open_line + self._decoder.decode(output)).split("\n")
        self._open_line = rest[-MOST_CHARACTERS:]
        kept = []
        for line in map(_as_shown, lines):
            if found := PROGRESS.fullmatch(line):
                self.progress = (min(int(found[1]), int(found[2])), int(found[2]), found[3])
            else:
                kept.append(f"{line}\n")
        self._lines = (self._lines + "".join(kept))[-MOST_CHARACTERS - 1 :]

    @property
    def text(self) -> str:
        text = self._lines + _as_shown(self._open_line)
        return text if len(text) <= MOST_CHARACTERS else CUT + text[-MOST_CHARACTERS:]


def _as_shown(line: str) -> str:
    """A progress bar draws itself again after each carriage return."""
    return CONTROL.sub("", line.rstrip("\r").rpartition("\r")[2])
