"""Renews the pictures of the README and the tutorial, from a throwaway demo.

    python -m scripts.screenshots [NAME...]

Pages are found by route name and by the state of the demo's rows, never by their words.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tengate.command_helpers.startup import open_workspace
from tests.system.installation import ROOT, Workspace

FOLDER = ROOT / "docs" / "images"
CHROMIUM = os.environ.get("TENGATE_CHROMIUM")
WINDOW = {"width": 1200, "height": 860}
#: Sharp on a dense screen at the width of the manual's text, without doubling the files' size.
SCALE = 4 / 3


def subjects() -> dict[str, Callable[[], str | None]]:
    """Each picture's name, and how to find its page's address. None until the demo has the page."""
    # Models can be imported only once the workspace is open.
    from django.db.models import Count, Q
    from django.urls import reverse

    from billing.models import Invoice
    from billing.selectors import accounts
    from pilots.models import Delivery, Episode
    from procurement.models import Purchase
    from training.models import TrainingSet

    def purchase() -> Purchase | None:
        """The one that has come furthest."""
        lots = Count("offers__deliveries", filter=Q(offers__deliveries__kind=Delivery.Kind.LOT))
        return Purchase.objects.annotate(lots=lots).filter(lots__gt=0).order_by("-lots").first()

    def pilot() -> Delivery | None:
        """Its pilot that lost the most episodes."""
        lost = Count("episodes", filter=~Q(episodes__status=Episode.Status.USABLE))
        pilots = Delivery.objects.filter(kind=Delivery.Kind.PILOT, offer__purchase=purchase())
        return pilots.annotate(lost=lost).order_by("-lost", "pk").first()

    def episode() -> Episode | None:
        return Episode.objects.filter(delivery=pilot(), status=Episode.Status.REJECTED).first()

    def invoice() -> Invoice | None:
        """One that bills too much."""
        found = purchase()
        for account in accounts.of_purchase(found) if found else ():
            for matched in account.invoices:
                if any(line.excess or line.credited for line in matched.lines):
                    return matched.invoice
        return None

    def training_set() -> TrainingSet | None:
        return TrainingSet.objects.filter(state=TrainingSet.State.READY).first()

    def at(route: str, find: Callable) -> Callable[[], str | None]:
        return lambda: (row := find()) and reverse(route, args=[row.pk])

    return {
        "comparison": at("comparison", purchase),
        "pilot": at("delivery", pilot),
        "episodes": at("episodes", pilot),
        "episode": at("episode", episode),
        "costs": at("costs", purchase),
        "decision": at("decision", purchase),
        "overview": at("purchase", purchase),
        "invoice": at("invoice", invoice),
        "training-set": at("training_set", training_set),
    }


def photograph(page: Page, address: str, path: Path) -> None:
    reply = page.goto(address, wait_until="networkidle", timeout=120_000)
    if not (reply and reply.ok):
        raise SystemExit(f"{address} answered {reply and reply.status}.")
    if page.locator("video").count():
        # Chromium's spinner finishes its turn after the video has loaded.
        page.wait_for_timeout(4000)
    picture = Image.open(BytesIO(page.screenshot(animations="disabled", timeout=120_000)))
    picture.save(path, quality=75, method=6)
    print(f"{path.relative_to(ROOT)}: {address}, {path.stat().st_size // 1000} kB")


def photograph_all(url: str, addresses: dict[str, str]) -> None:
    from core.models import User
    from tests.browser import BROWSERS, enter

    lead = User.objects.get(email__startswith="lead@")
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    FOLDER.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM or program)
        page = browser.new_page(base_url=url, viewport=WINDOW, device_scale_factor=SCALE)
        enter(page, url, lead)
        for name, address in addresses.items():
            photograph(page, address, FOLDER / f"{name}.webp")


def main(wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        if (made := workspace.run("demo")).returncode:
            raise SystemExit(made.stderr)
        # This process reads the same workspace, and none that the shell's settings name.
        os.environ.clear()
        # Playwright runs an event loop in this thread, in which Django would refuse to query.
        os.environ.update(workspace.env, DJANGO_ALLOW_ASYNC_UNSAFE="1")
        open_workspace()
        finders = subjects()
        if unknown := set(wanted) - set(finders):
            raise SystemExit(f"No picture is named {min(unknown)}. There are {', '.join(finders)}.")
        with workspace.serve() as site:
            addresses = {name: finders[name]() for name in wanted or finders}
            photograph_all(site.url, {name: it for name, it in addresses.items() if it})
    if missing := [name for name, address in addresses.items() if not address]:
        raise SystemExit(f"The demo has no page for: {', '.join(missing)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
