"""Comparing the memory bias of two conditions: in strength, in place and in noise.

No theory of the bias is assumed. `field` measures each condition's bias around guesses and the
margin, `balance` weighs the two to the same stimuli, and `contrast` compares them over people.
"""

from viewchain.models.conditions.contrast import Contrast, contrast_conditions
from viewchain.models.conditions.field import BiasField, measure_field, room_for_position
from viewchain.models.conditions.inference import holm

__all__ = [
    "BiasField",
    "Contrast",
    "contrast_conditions",
    "holm",
    "measure_field",
    "room_for_position",
]
