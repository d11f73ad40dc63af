"""One object's single steps, from its trials or else from its chains."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from viewchain.experiments.dataset import DataSet, MemoryData, Trials
from viewchain.models import SO3, Circle, InputError, Space, positions
from viewchain.models.resampling import MIN_PEOPLE
from viewchain.models.rotations import roll_varies
from viewchain.models.steps.data import Steps

MIN_STEPS = 50
WELL_COVERED = 0.7  # the share of the space that stimuli must come near
_FLAT = 0.02  # the SD of positions about a plane, below which they all lie on one circle


@dataclass(frozen=True)
class StepData:
    steps: Steps
    file: str  # that they are from
    trials: Trials  # as that file gives them

    @property
    def provenance(self) -> frozenset[str]:
        return self.trials.provenance

    def counts(self) -> dict[str, object]:
        people = np.unique(self.steps.participants[self.steps.participants >= 0])
        return {
            "steps": len(self.steps),
            "steps_from": self.file,
            "step_coverage": round(self.steps.coverage, 3),
            "step_participants": len(people) or None,
        }

    def notes(self) -> Iterator[str]:
        """Yield what a reader must know of these steps before quoting a number."""
        steps = self.steps
        if steps.unit_kind != "people":
            yield (
                f"{self.file} names fewer than {MIN_PEOPLE} participants, so results on steps have "
                f"intervals over {steps.unit_kind}. They describe these people, and may not hold "
                "for others."
            )
        if steps.coverage < WELL_COVERED:
            yield (
                f"The stimuli come near only {steps.coverage:.0%} of {steps.space.title}, so "
                "little is known of the bias elsewhere."
            )


def gather_steps(data: DataSet, name: str, space: Space) -> StepData:
    """Place an object's steps in a space, or say why they cannot be fitted."""
    sources = {}
    if name in data.trials:
        sources["trials.csv"] = data.trials[name]
    if name in data.memory:
        sources["memory.csv"] = _trials_of_chains(data.memory[name])
    if not sources:
        raise InputError(f"{data.lacks('memory', name)}, and {data.lacks('trials', name)}")
    file = max(sources, key=lambda each: len(sources[each].stimuli))
    trials = sources[file]
    if len(trials.stimuli) < MIN_STEPS:
        raise InputError(
            f"{name} has too few memory trials: {len(trials.stimuli)}, where {MIN_STEPS} are needed"
        )
    _check_spread(name, trials, space)
    steps = Steps(
        space,
        stimuli=space.locate(trials.stimuli),
        responses=space.locate(trials.responses),
        participants=trials.participants,
        chains=trials.chains,
    )
    if np.median(steps.errors) < 1e-4:
        raise InputError(
            f"most responses to {name} equal their stimuli, so there is no error to fit"
        )
    return StepData(steps, file, trials)


def _trials_of_chains(memory: MemoryData) -> Trials:
    """Pair each node with the one before it."""
    index = memory.nodes.index
    linked = (index[:, :-1] >= 0) & (index[:, 1:] >= 0)
    before = index[:, :-1][linked]
    after = index[:, 1:][linked]
    return Trials(
        stimuli=memory.views[before],
        responses=memory.views[after],
        participants=memory.nodes.participants[after],
        chains=memory.nodes.chains[after],
        provenance=memory.provenance,
    )


def _check_spread(name: str, trials: Trials, space: Space) -> None:
    """Refuse responses that were not free to go everywhere: that would pass for a strong bias."""
    if isinstance(space, Circle):
        return
    if np.linalg.eigvalsh(np.cov(positions(trials.responses).T))[0] < _FLAT**2:
        raise InputError(
            f"the responses to {name} all lie on one circle; give that angle in a column called "
            "angle, in place of the 3D views"
        )
    if space == SO3 and not roll_varies(trials.responses):
        raise InputError(f"the responses to {name} all have the same roll; leave out --space so3")
