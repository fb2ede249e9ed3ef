"""What a message says, as a webhook's body or as Slack's."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

WAITING, TEST = "step.waiting", "test.sent"
#: Each type, with its name on pages and the sentence that a message holds without details.
TYPES = {
    WAITING: ("A step needs action", "A step is waiting"),
    "gate.decided": ("A gate is judged", "A gate was judged"),
    "record.sealed": ("A record is sealed", "A record was sealed"),
    "lot.decided": ("A lot is accepted or sent back", "A lot was decided"),
    "appeal.decided": ("An appeal is upheld or dismissed", "An appeal was decided"),
    "invoice.decided": ("An invoice is approved, queried, paid or void", "An invoice was decided"),
}
#: What follows the number in a message about several.
SEVERAL = {
    WAITING: "steps are waiting",
    "gate.decided": "gate results were recorded",
    "record.sealed": "records were sealed",
    "lot.decided": "lots were decided",
    "appeal.decided": "rulings on appeals were made",
    "invoice.decided": "decisions on invoices were made",
}
#: The most events that such a message spells out.
MOST_LISTED = 5
#: The only actions on the audit chain that are sent, each with its type and outcome.
DECISIONS = {
    "gate.judged": ("gate.decided", "judged"),
    "gate.reconfirmed": ("gate.decided", "reconfirmed"),
    "gate.carried_over": ("gate.decided", "reconfirmed"),
    "record.sealed": ("record.sealed", "sealed"),
    "lot.accepted": ("lot.decided", "accepted"),
    "lot.sent_back": ("lot.decided", "sent_back"),
    "episode.appeal_upheld": ("appeal.decided", "upheld"),
    "episode.appeal_dismissed": ("appeal.decided", "dismissed"),
    "invoice.approved": ("invoice.decided", "approved"),
    "invoice.queried": ("invoice.decided", "queried"),
    "invoice.paid": ("invoice.decided", "paid"),
    "invoice.voided": ("invoice.decided", "void"),
}
#: What is taken from an entry's data. Reasons and amounts stay behind.
IDS = ("offer", "gate", "delivery", "invoice")
#: Slack takes 3,000 characters in a block, and escaping may make five of one.
LONGEST_SLACK_LINE = 600


@dataclass(frozen=True)
class Event:
    type: str
    at: datetime
    url: str
    purchase: int | None = None
    #: Users' words are here alone. It is sent only where a lead has agreed.
    details: dict[str, Any] = field(default_factory=dict)
    #: How many events it stands for.
    count: int = 1

    @property
    def headline(self) -> str:
        if self.type == TEST:
            return "This is a test message from Tengate."
        what = f"{self.count} {SEVERAL[self.type]}" if self.count > 1 else TYPES[self.type][1]
        return f"{what} in purchase {self.purchase}."

    @property
    def lines(self) -> list[str]:
        if not self.details:
            return [self.headline]
        return [self.details["title"], self.details["text"]]


def combined(events: Sequence[Event]) -> list[Event]:
    """One for each type among a purchase's events, so that fifty gates don't flood a channel."""
    types = dict.fromkeys(event.type for event in events)
    return [_as_one([event for event in events if event.type == each]) for each in types]


def _as_one(events: Sequence[Event]) -> Event:
    first = events[0]
    if len(events) == 1 or not first.details:
        return replace(first, count=len(events))
    texts = [event.details["text"] for event in events[:MOST_LISTED]]
    if len(events) > MOST_LISTED:
        texts.append(f"and {len(events) - MOST_LISTED} more")
    details = {"title": first.details["title"], "text": "\n".join(texts)}
    return replace(first, count=len(events), details=details)


def webhook_body(event: Event) -> dict[str, Any]:
    data = {"purchase": event.purchase, "text": event.headline, "url": event.url}
    return {"type": event.type, "timestamp": event.at.isoformat(), "data": data | event.details}


def slack_body(event: Event) -> dict[str, Any]:
    """Users' words go in `plain_text` blocks, in which Slack reads no mention, link or markup."""
    link = f"<{html.escape(event.details.get('url', event.url), quote=False)}|Open in Tengate>"
    texts = [{"type": "plain_text", "text": _plain(line), "emoji": False} for line in event.lines]
    texts.append({"type": "mrkdwn", "text": link, "verbatim": True})
    return {
        # For notifications. Slack reads markup here.
        "text": event.headline,
        "blocks": [{"type": "section", "text": text} for text in texts],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _plain(text: str) -> str:
    if len(text) > LONGEST_SLACK_LINE:
        text = text[: LONGEST_SLACK_LINE - 1] + "…"
    return html.escape(text, quote=False)
