"""Naming and iterated learning by language models, after Imel and Zaslavsky."""

from simulations.learners.asking import Asker
from simulations.learners.base import Answer, Learner, Picture, Question
from simulations.learners.chains import ChainDesign, run_chains
from simulations.learners.domains import Domain, color_domain, shepard_domain
from simulations.learners.kinds import Connection, open_learner
from simulations.learners.prompts import Prompts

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
