"""How a page looks to its reader: axe's findings, and whether it fits the screen."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

#: Contrast depends on the colours and the rest on the layout, so two corners cover all four.
SCREENS = {
    "wide-light": ({"width": 1280, "height": 860}, "light"),
    "narrow-dark": ({"width": 390, "height": 800}, "dark"),
}
# Preloading would fetch the stylesheet in a way that the content security policy refuses.
OPTIONS = {"resultTypes": ["violations"], "preload": False}
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def faults(page, name):
    """Screenshots go to the folder that TENGATE_SCREENSHOTS names, if it is set."""
    found = []
    for screen, (size, scheme) in SCREENS.items():
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("TENGATE_SCREENSHOTS"):
            page.screenshot(path=Path(folder, screen, f"{name}.png"), full_page=True)
        if (pixels := page.evaluate(OVERFLOW)) > 0:
            found.append(f"{name}, {screen}: {pixels} pixels wider than the screen")
        for violation in Axe().run(page, options=dict(OPTIONS)).response["violations"]:
            if violation["impact"] in ("serious", "critical"):
                element = violation["nodes"][0]["html"][:160]
                found.append(f"{name}, {screen}: {violation['help']}: {element}")
    return found
