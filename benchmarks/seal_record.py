"""CPU time to seal a record of eight offers and two pilots: `python -m benchmarks.seal_record`.

It times the whole job in a fresh process, first imports of WeasyPrint and pyHanko included, and
exits 1 past the target. With a path as its argument, it keeps the PDF there.
"""

import sys
import time
from io import BytesIO
from pathlib import Path

from pypdf import PdfReader

from tests.decisions.make_sample import open_scratch_workspace

TARGET_SECONDS = 10


def main() -> int:
    open_scratch_workspace()
    from tests import cast
    from tests.decisions import build, example

    decision = example.signed(cast.create(), example.VENDORS)
    start = time.process_time()
    record = build.seal(decision)
    seconds = time.process_time() - start
    pdf = build.read(record.file)
    pages = len(PdfReader(BytesIO(pdf)).pages)
    print(f"{seconds:.1f} CPU seconds for {pages} pages and {len(pdf) // 1000} kB")
    for path in sys.argv[1:]:
        Path(path).write_bytes(pdf)
    return int(seconds > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
