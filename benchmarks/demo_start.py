"""Seconds from `make demo` to a signed-in home page: `python -m benchmarks.demo_start`.

It exits 1 past the target. It also times the rest, which fills in while the server runs.
"""

import os
import re
import signal
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from itertools import takewhile
from pathlib import Path

TARGET_SECONDS = 20


def sign_in_as_lead(url: str) -> str:
    """By the button on the sign-in page. Returns the page that follows."""
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    page = browser.open(f"{url}/").read().decode()
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
    form = urllib.parse.urlencode({"csrfmiddlewaretoken": token, "email": "lead@demo.example"})
    return browser.open(f"{url}/demo/switch/", form.encode()).read().decode()


def _is_no_failure(line: str) -> bool:
    return "was left out" not in line


def main() -> int:
    start = time.perf_counter()
    with subprocess.Popen(
        ["make", "demo", "PORT=0"],
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as make:
        try:
            for line in make.stdout:
                if "need no password" in line:
                    print(f"{time.perf_counter() - start:.1f} s: the purchases are there")
                if found := re.search(r"Tengate is at (\S+)/", line):
                    break
            else:
                sys.exit("make demo ended without serving.")
            assert "Tote picking" in sign_in_as_lead(found[1])
            seconds = time.perf_counter() - start
            print(f"{seconds:.1f} s: the lead's home page is there")
            if not any(
                "The demo is complete" in line for line in takewhile(_is_no_failure, make.stdout)
            ):
                sys.exit("The demo was not completed.")
            print(f"{time.perf_counter() - start:.1f} s: the demo is complete")
        finally:
            os.killpg(make.pid, signal.SIGINT)
            make.communicate()
    return int(seconds > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
