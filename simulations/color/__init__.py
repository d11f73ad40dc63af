"""Color naming in the World Color Survey, after Zaslavsky, Kemp, Regier and Tishby."""

from viewchain.simulations.color.evaluation import ColorEvaluation, ColorOptions, evaluate_color
from viewchain.simulations.color.results import write_color

__all__ = ["ColorEvaluation", "ColorOptions", "evaluate_color", "write_color"]
