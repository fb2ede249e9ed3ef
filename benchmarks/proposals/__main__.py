"""How many of the figures that proposals state are suggested, and how many suggestions are wrong.

python -m benchmarks.proposals [SET...]
"""

import sys

from benchmarks.proposals import rates

for name in sys.argv[1:] or rates.SETS:
    found = rates.measure(name)
    print(*found.faults, sep="\n")
    print(
        f"{name}: {found.right} of {found.stated} figures suggested, "
        f"{found.wrong} of {found.suggested} suggestions wrong"
    )
