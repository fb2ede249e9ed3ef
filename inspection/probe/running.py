"""Probes one candidate after another against one reference."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from inspection.errors import InspectionError
from inspection.probe.comparison import Sample, compare
from inspection.probe.datasets import Barred, Dataset, Sampler
from inspection.probe.findings import ProbeFinding


class Prober:
    """With a `camera`, the policy also sees that camera's pictures. `on_episode` is a heartbeat."""

    def __init__(
        self,
        reference: Dataset,
        *,
        seed: int = 0,
        camera: str = "",
        on_episode: Callable[[], None] = lambda: None,
        barred: Barred = lambda entry: "",
    ) -> None:
        self.seed, self._reference = seed, reference
        self._sampler = Sampler(seed, camera, on_episode, barred)
        #: On what was left out of the reference and of the sets given to `require`.
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        try:
            self.reference, notes = self._sampler.reference(self._reference)
            self._note(self._reference, self.reference, notes)
        except BaseException:
            self._sampler.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._sampler.close()

    def require(self, dataset: Dataset) -> None:
        """Refuses a set that has no episode to train on."""
        self._note(dataset, *self._sampler.sample(dataset))

    def read_ahead(self, datasets: Sequence[Dataset]) -> None:
        """Saves time where many sets lie in the same folders."""
        self._sampler.read(datasets)

    def probe(self, candidate: Dataset, baseline: Dataset) -> ProbeFinding:
        """What adding `candidate` to `baseline` does to the error on the reference."""
        old, _ = self._sampler.sample(baseline)
        new, notes = self._sampler.sample(candidate)
        found = compare(self.reference, old, new, self.seed)
        return replace(
            found,
            name=candidate.name,
            episodes=len(candidate.episodes),
            sampled=len(new.examples),
            notes=[*notes, *found.notes],
        )

    def _note(self, dataset: Dataset, sample: Sample, notes: list[str]) -> None:
        if not sample.examples:
            refusal = f"“{dataset.name}” has no episode that a probe can use."
            raise InspectionError(" ".join([refusal, *notes]))
        self.notes += notes
