"""How efficiently languages name the things of any semantic domain."""

from viewchain.simulations.efficiency.evaluation import Evaluation, EvaluationOptions, evaluate

__all__ = ["Evaluation", "EvaluationOptions", "evaluate"]
