"""Naming and iterated learning by language models, after Imel and Zaslavsky."""

from viewchain.simulations.learners.asking import Asker
from viewchain.simulations.learners.base import Answer, Learner, Picture, Question
from viewchain.simulations.learners.chain_studies import analyze_chains, iterate_chains
from viewchain.simulations.learners.chains import ChainDesign, run_chains
from viewchain.simulations.learners.connection import Connection
from viewchain.simulations.learners.domains import Domain, color_domain, open_domain, shepard_domain
from viewchain.simulations.learners.interviews import AskingOptions
from viewchain.simulations.learners.kinds import open_learner
from viewchain.simulations.learners.naming_studies import name_colors, name_views
from viewchain.simulations.learners.prompts import Prompts

__all__ = [
    "Answer",
    "Asker",
    "AskingOptions",
    "ChainDesign",
    "Connection",
    "Domain",
    "Learner",
    "Picture",
    "Prompts",
    "Question",
    "analyze_chains",
    "color_domain",
    "iterate_chains",
    "name_colors",
    "name_views",
    "open_domain",
    "open_learner",
    "run_chains",
    "shepard_domain",
]
