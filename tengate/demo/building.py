"""The order in which the demo is built: first what is quick, then what needs recordings."""

import shutil
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.urls import reverse

from core.errors import DomainError
from decisions.exports import keys
from decisions.models import Record
from procurement.models import Purchase
from tengate.demo import clock, delivering, piloting, purchases, status, story, working
from tengate.demo.cast import Cast


class Demo:
    """Making it adds the people and every purchase. Use it inside `clock.adjustable`."""

    def __init__(self, archives: story.Archives) -> None:
        self.cast, self._archives = Cast(), archives
        self.record_path: Path = settings.DATA_DIR / "demo-record.pdf"
        # The certificate must be older than the record that it seals.
        clock.days_ago(story.STARTED)
        keys.ensure()
        self._pilots = story.shortlisted(self.cast)
        self._open_pilots = purchases.build_open(self.cast)
        purchases.involve_counsel(self.cast)
        for purchase in Purchase.objects.all():
            working.run_jobs(purchase)
        self._status = status.Status(purchase=self._pilots[0].purchase.pk)
        self._update(note="Starting")

    def fill(self) -> Generator[str, None, None]:
        """Does the rest, and yields the name of each step before it."""
        with self._reporting():
            for step in self._steps():
                self._update(note=step)
                yield step

    def _steps(self) -> Iterator[str]:
        cast, archives, (winner, cheaper) = self.cast, self._archives, self._pilots
        offer, purchase = winner.offer, winner.purchase

        yield "Recording and inspecting two pilots"
        claimed = story.costs(offer, cheaper.offer)
        story.inspect(cast, self._pilots, archives)
        text = story.findings(cheaper)
        self._show("The cheaper vendor’s pilot", text, cheaper.get_absolute_url())
        measured = story.costs(offer, cheaper.offer)
        text = f"Per usable hour, as claimed: {claimed}. After the pilots: {measured}."
        text += " Lots update the winner’s figure."
        self._show("The ranking turns over", text, reverse("costs", args=[purchase.pk]))

        yield "Signing and sealing the record"
        record = story.award(cast, winner, cheaper)
        self._keep(record)
        text = f"The award to {offer}, as a sealed PDF that anyone can check."
        self._show("The signed record", text, record.decision.get_absolute_url())

        yield "Inspecting the first lot, and running a probe"
        offer.refresh_from_db()
        first = delivering.first_lot(cast, offer, archives("first-lot"))
        probe = delivering.probe(cast, winner, archives)
        text = "A small policy, trained with and without the winner’s pilot."
        self._show("A probe", text, probe.get_absolute_url())

        yield "Adding four weeks of lots and invoices"
        invoice = delivering.weekly_lots(cast, first)
        text = f"It bills hours of a poor lot that {offer} must recollect at its own cost."
        self._show("An invoice that overbills", text, invoice.get_absolute_url())

        yield "Writing a training set"
        made = delivering.training_set(cast, winner, first)
        text = "The usable episodes of the pilot and the first lot, as one LeRobot dataset."
        self._show("A training set", text, made.get_absolute_url())

        yield "Inspecting the latest lot"
        lot = delivering.appealed_lot(cast, offer, archives("latest-lot"))
        text = "The vendor disputes two rejected episodes. One still needs a ruling."
        self._show("An appeal", text, reverse("appeals", args=[lot.pk]))

        yield f"Inspecting the pilots of “{purchases.TITLES['pilot']}”"
        purchases.fill_pilots(cast, self._open_pilots, list(map(archives, piloting.ARCHIVES)))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            cause = error.message if isinstance(error, DomainError) else ""
            self._update(state="stopped", note=cause)
            raise
        self._update(state="complete", note="")

    def _keep(self, record: Record) -> None:
        with record.file.content.open("rb") as source, self.record_path.open("wb") as copy:
            shutil.copyfileobj(source, copy)

    def _show(self, title: str, text: str, path: str) -> None:
        highlight = status.Highlight(title=title, text=text, path=path)
        self._update(highlights=(*self._status.highlights, highlight))

    def _update(self, **changes: object) -> None:
        self._status = self._status.model_copy(update=changes)
        status.write(self._status)
