"""Listing batches of clips again, after a change in which clips make an episode."""

from django.db.models import F, ProtectedError

import inspection
from core.errors import DomainError
from core.models import Job
from core.services import jobs
from pilots.models import Batch, Chunk, Delivery, Reading
from pilots.services import chunks


def regroups(old: inspection.Profile, new: inspection.Profile) -> bool:
    return (old.clip_grouping, old.clip_previews) != (new.clip_grouping, new.clip_previews)


def list_clips_again(delivery: Delivery) -> None:
    """Inside the caller's transaction. A batch that is being opened starts over too."""
    clips = Reading.objects.filter(episode__delivery=delivery, entry__format="video")
    kept = delivery.batches.exclude(source=Batch.Source.SHEET)
    listed = kept.filter(state=Batch.State.LISTED, pk__in=clips.values("episode__batch"))
    if gone := next((batch for batch in listed if not batch.root.exists()), None):
        raise DomainError(
            f"The clips of {str(gone).lower()} are not on this server. Put them back first."
        )
    batches = [*listed, *kept.filter(state__in=[Batch.State.ARRIVED, Batch.State.FAILED])]
    if not batches:
        return
    obsolete = delivery.chunks.filter(batch__in=batches) | delivery.chunks.filter(
        step=Chunk.Step.JUDGE, done_at=None
    )
    jobs.cancel(Job.objects.filter(pk__in=obsolete.values("job")))
    obsolete.delete()
    Reading.objects.filter(episode__batch__in=batches).only("pk").delete()
    try:
        delivery.episodes.filter(batch__in=batches).delete()
    except ProtectedError as error:
        raise DomainError(
            "Some of these episodes have been drawn for review or ruled on, so they can't be "
            "grouped again. Lock a new plan with a profile that gives the grouping."
        ) from error
    # A judging that is under way holds episodes that are gone, and must not write.
    Delivery.objects.filter(pk=delivery.pk).update(judgement=F("judgement") + 1, report={})
    delivery.refresh_from_db(fields=["judgement", "report"])
    for batch in batches:
        batch.state = Batch.State.ARRIVED
        batch.save(update_fields=["state"])
        chunks.add(batch, Chunk.Step.OPEN)
