"""The effect on the policy, for the overview and the track record."""

from collections.abc import Iterable

from core.db.prefetching import prefetch
from pilots.models import Delivery
from pilots.selectors import policy_trials
from training.rules.effects import PolicyEffect
from training.selectors import probes

#: What a caller with many purchases prefetches on their deliveries.
PREFETCH = ("trial_sets", "probes")


def policy_effects(deliveries: Iterable[Delivery]) -> list[PolicyEffect]:
    """The latest finding of each kind on each whole delivery that still counts, oldest first."""
    counted = prefetch([each for each in deliveries if each.state in probes.COUNTED], *PREFETCH)
    found = []
    for delivery in sorted(counted, key=lambda each: each.pk):
        if (tried := policy_trials.of_whole(delivery)) and tried.effect:
            found.append(
                PolicyEffect(
                    delivery=delivery.pk,
                    title=delivery.title,
                    measure="trials",
                    verdict=tried.effect,
                    sentence=tried.sentence,
                    link=tried.imported.link,
                )
            )
        probe = probes.latest_of_whole(delivery)
        if probe and probe.result and (whole := probe.result.whole) and not whole.abstained:
            found.append(
                PolicyEffect(
                    delivery=delivery.pk,
                    title=delivery.title,
                    measure="probe",
                    verdict=whole.verdict,
                    sentence=probe.result.sentence,
                    link=probe.link,
                )
            )
    return found


def effect_on_policy(deliveries: Iterable[Delivery]) -> PolicyEffect | None:
    """The one to show: the newest delivery's trials, or a probe where there are no trials."""
    found = policy_effects(deliveries)
    return max(found, key=lambda each: (each.measure == "trials", each.delivery), default=None)
