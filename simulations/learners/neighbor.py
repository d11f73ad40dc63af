"""The baseline: a learner with no bias but similarity."""

from collections.abc import Sequence

import numpy as np

from viewchain.models import InputError
from viewchain.simulations.learners.base import Answer, Hear, Question


class NearestNeighbor:
    """Gives the label of the nearest example; of several, the first."""

    name = identity = "nearest-neighbor"
    provenance, remote = "simulated", False

    def answer(self, questions: Sequence[Question], hear: Hear) -> None:
        examples, points = None, np.empty(0)
        for index, question in enumerate(questions):
            if not question.examples:
                raise InputError(f"{self.name} needs examples, so it can only `learn iterate`")
            if question.examples is not examples:
                examples = question.examples
                points = np.array([features for features, _ in examples])
            distances = ((points - question.features) ** 2).sum(axis=1).round(9)
            hear(index, Answer(question.examples[distances.argmin()][1]))
