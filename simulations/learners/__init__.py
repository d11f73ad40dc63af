"""Naming and iterated learning by language models, after Imel and Zaslavsky."""

from viewchain.simulations.learners.asking import Asker
from viewchain.simulations.learners.base import Answer, Learner, Picture, Question
from viewchain.simulations.learners.chains import ChainDesign, run_chains
from viewchain.simulations.learners.connection import Connection
from viewchain.simulations.learners.domains import Domain, color_domain, shepard_domain
from viewchain.simulations.learners.kinds import open_learner
from viewchain.simulations.learners.prompts import Prompts

__all__ = [
    "Answer",
    "Asker",
    "ChainDesign",
    "Connection",
    "Domain",
    "Learner",
    "Picture",
    "Prompts",
    "Question",
    "color_domain",
    "open_learner",
    "run_chains",
    "shepard_domain",
]
