import subprocess
import sys

CAPPED = """
import sys
from sheets.process_limits import cap_memory
cap_memory(100 << 20)
bytearray(int(sys.argv[1]) << 20)
"""


def test_a_process_can_allocate_up_to_its_cap_and_no_further():
    under, over = (
        subprocess.run([sys.executable, "-c", CAPPED, megabytes], capture_output=True, text=True)
        for megabytes in ("50", "150")
    )

    assert under.returncode == 0
    assert over.stderr.endswith("MemoryError\n")
