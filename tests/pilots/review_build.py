"""Human review, built through the services.

A `judge` takes an episode and gives the fields of a `ReviewAnswer` in which it differs from
"usable, and labelled as the vendor did".
"""

from django.core.files.base import ContentFile

from core.models import User
from core.services import sheet_files
from pilots.rules import review_sheets, tables
from pilots.rules.review_plan import NONE_OF_THESE, ReviewAnswer
from pilots.selectors import review_queue
from pilots.services import batches, review_draws, review_setup, review_verdicts
from procurement.models import Membership, Role
from tests.pilots import build

TASKS = ("open the drawer", "stack the totes", "wipe the bench")


def sheet(heading, rows, name="sheet.csv"):
    return ContentFile("\n".join([heading, *rows]).encode(), name=name)


def delivered(cast, *, episodes=40, offer=None, **plan):
    """A pilot of one-minute episodes ep_0, ep_1..., all usable, with half reviewed by default."""
    rates = {"review_share": "0.5", "label_share": "0.25"}
    return more(cast, build.planned(cast, offer or build.offer(cast), **rates | plan), episodes)


def more(cast, delivery, episodes, first=0):
    rows = [f"ep_{n},60,yes,op_{n % 2},{TASKS[n % 3]}" for n in range(first, first + episodes)]
    file = sheet("episode_id,duration_s,usable,operator,task", rows)
    found = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batches.add_sheet(actor=cast.lead, delivery=delivery, episodes=found, file=file)
    return build.settled(delivery)


def second_reviewer(delivery):
    person = User.objects.create(name="Second reviewer", email="reviewer2@example.com")
    Membership.objects.create(purchase=delivery.purchase, person=person, role=Role.REVIEWER)
    return person


def drawn(cast, delivery):
    review_draws.draw(actor=cast.lead, delivery=delivery)
    return delivery


def answer(item, judge=None):
    usual = {"usable": True, "label": item.vendor_label or NONE_OF_THESE}
    return ReviewAnswer(**usual | ((judge and judge(item.episode)) or {}))


def work(person, delivery, judge=None, *, most=10_000):
    """Go through the person's queue, and return the items that it gave."""
    seen = []
    while len(seen) < most and (item := review_queue.next_item(person, delivery)):
        given = answer(item, judge)
        review_verdicts.give(actor=person, delivery=delivery, key=item.key, answer=given)
        seen.append(item)
    return seen


def reviewed(cast, delivery, judge=None):
    """Draw the sample, and have the reviewer go through all of it."""
    work(cast.reviewer, drawn(cast, delivery), judge)
    return delivery


def pre_labelled(cast, delivery, rows):
    file = sheet("episode_id,class,confidence,risk", rows)
    table = sheet_files.read(file, review_sheets.PRE_LABELS)
    review_setup.add_pre_labels(actor=cast.lead, delivery=delivery, table=table, file=file)
    return delivery


def with_gold(cast, delivery, rows):
    table = sheet_files.read(sheet("episode_id,usable,label", rows), review_sheets.GOLD)
    review_setup.add_gold(actor=cast.lead, delivery=delivery, table=table)
    return delivery


def reviewed_by_sheet(cast, delivery):
    """The reviewer's whole queue in one import, with every twentieth episode rejected."""
    waiting = review_queue.waiting(cast.reviewer, delivery)
    rows = [
        f"{name},{'yes' if at % 20 else 'no'},{label}"
        for at, (name, label) in enumerate(waiting.values_list("episode__name", "vendor_label"))
    ]
    table = sheet_files.read(sheet("id,usable,label", rows), review_sheets.AUDIT)
    review_verdicts.import_audit(actor=cast.reviewer, delivery=delivery, table=table)
