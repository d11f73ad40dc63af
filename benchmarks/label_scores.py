"""One generation by a local model, against a plain forward pass for each chip and label."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.view_grid import timed
from viewchain.app.cli.common import print_table
from viewchain.experiments.dataset.wcs import read_wcs
from viewchain.simulations.learners import (
    Answer,
    Asker,
    ChainDesign,
    Question,
    color_domain,
    run_chains,
)
from viewchain.simulations.learners.base import Hear
from viewchain.simulations.learners.local import LocalModel
from viewchain.simulations.learners.scoring import plain_scores

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SAMPLE = 4  # chips
TOLERANCE = 1e-3  # nats


class _Watched(LocalModel):
    def answer(self, questions: Sequence[Question], hear: Hear) -> None:
        self.asked, self.answers = questions, dict[int, Answer]()
        super().answer(questions, self.answers.__setitem__)
        for index, answer in self.answers.items():
            hear(index, answer)


def measure(wcs: Path, model: str, terms: int) -> tuple[list[str], bool]:
    domain, learner = color_domain(read_wcs(wcs)), _Watched(model)
    weights = learner.model  # Loading is timed on neither side.
    ours = timed(lambda: run_chains(Asker(learner), domain, ChainDesign([terms], 1, 1)))[1]
    with torch.inference_mode():
        sample = [learner.tokens(question) for question in learner.asked[:SAMPLE]]
        plain, seconds = timed(lambda: [plain_scores(weights, tokens) for tokens in sample])
    theirs = seconds * len(learner.asked) / SAMPLE
    shared = [list((learner.answers[n].scores or {}).values()) for n in range(SAMPLE)]
    gap = np.abs(np.subtract(plain, shared)).max()
    row = [f"{terms}", f"{len(sample[0].prompt):,}", f"{theirs:,.0f} s", f"{ours:.1f} s"]
    return [*row, f"{theirs / ours:.0f}", f"{gap:.0e}"], gap < TOLERANCE


def run(options: Namespace) -> None:
    rows, equal = zip(*(measure(options.wcs, MODEL, k) for k in (2, 4)), strict=True)
    print_table(("Terms", "Prompt tokens", "Plain", "Ours", "Ratio", "Largest gap, nats"), rows)
    if not all(equal):
        sys.exit("The scores differ.")
