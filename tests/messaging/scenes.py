"""The access table's scenes."""

from core.models import Job
from core.services import jobs
from messaging.models import Subject
from messaging.services import comments, destinations
from procurement.models import Offer


def messaging_scenes(cast, ids):
    subject = Subject(Offer.objects.get(pk=ids["offer_id"]), gate=ids["number"])
    own = comments.add(actor=cast.lead, subject=subject, text="Is the log current?")
    comments.add(actor=cast["viewer"], subject=subject, text=f"@{cast.lead} It is.")
    url = "https://hooks.example/tengate"
    hook = destinations.add(actor=cast["admin"], name="Data platform", kind="webhook", url=url)
    message = destinations.send_test(actor=cast["admin"], destination=hook)
    # Nothing is ever sent to it.
    jobs.cancel(Job.objects.filter(task="messaging.send"))
    return {
        "comment": ids | {"comment_id": own.pk},
        "webhook": ids | {"destination_id": hook.pk, "message_id": message.pk},
    }
