"""How far a delivery's inspection has come."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum
from django.utils import timezone

from core.models import Job
from pilots.models import Chunk, Delivery

Step = Chunk.Step
#: The pace is that of the last so many chunks, so that a pause is soon forgotten.
PACE_CHUNKS = 20


@dataclass(frozen=True)
class EpisodeCount:
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class InspectionStatus:
    #: "idle", "running", "stopped" or "failed".
    state: str
    doing: str
    rows: EpisodeCount
    video: EpisodeCount
    seconds_left: int | None
    failures: list[str]
    #: Rises whenever there are new results to show.
    edition: int
    #: Those on which a job failed, such as "Batch 2".
    failed_batches: tuple[str, ...] = ()

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        minutes = round(self.seconds_left / 60)
        if minutes >= 90:
            return f"About {minutes / 60:.1f} hours left"
        return f"About {minutes} minutes left" if minutes > 1 else "About a minute left"


def status(delivery: Delivery) -> InspectionStatus:
    done = ~Q(done_at=None)
    steps = delivery.chunks.order_by().values_list("step")
    sums = steps.annotate(
        episodes_done=Sum("size", filter=done, default=0),
        episodes=Sum("size"),
        chunks_done=Count("pk", filter=done),
    )
    counted = {step: EpisodeCount(finished, total) for step, finished, total, _ in sums}
    edition = sum(number for step, _, _, number in sums if step in (Step.OPEN, Step.JUDGE))
    released = delivery.chunks.filter(done_at=None).exclude(job=None).defer("episode_ids")
    jobs = [(chunk, chunk.job) for chunk in released.select_related("job", "batch") if chunk.job]
    failed = [(chunk, job) for chunk, job in jobs if job.state == Job.State.FAILED]
    failures = [f"{chunk.batch or chunk}: {job.error}" for chunk, job in failed]
    running = [job.note or str(chunk) for chunk, job in jobs if job.state == Job.State.RUNNING]
    if any(job.is_pending for _, job in jobs):
        state = "running"
    else:
        state = "failed" if failures else "stopped" if jobs else "idle"
    video = counted.get(Step.VIDEO, EpisodeCount())
    return InspectionStatus(
        state=state,
        doing=running[0] if running else Job.State.QUEUED.label,
        rows=counted.get(Step.ROWS, EpisodeCount()),
        video=video,
        seconds_left=_seconds_left(delivery, video) if state == "running" else None,
        failures=list(dict.fromkeys(failures)),
        edition=edition,
        failed_batches=tuple(dict.fromkeys(str(chunk.batch) for chunk, _ in failed if chunk.batch)),
    )


def status_for_page(delivery: Delivery) -> InspectionStatus:
    """Reads the delivery again if its inspection ended after it was read.

    A page stops following an inspection that has ended, so it would keep the older results.
    """
    found = status(delivery)
    if found.state == "idle" and delivery.is_inspecting:
        delivery.refresh_from_db()
    return found


def _seconds_left(delivery: Delivery, video: EpisodeCount) -> int | None:
    decoded = delivery.chunks.filter(step=Step.VIDEO).exclude(done_at=None).order_by("-done_at")
    recent = list(decoded.values_list("size", "job__started_at")[:PACE_CHUNKS])
    if not recent or video.done == video.total:
        return None
    spent = timezone.now() - min(started for _, started in recent if started)
    return round(spent.total_seconds() * (video.total - video.done) / sum(n for n, _ in recent))
