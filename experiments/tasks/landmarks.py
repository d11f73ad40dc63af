"""What simulated participants know of the stimuli: some landmarks, and words for those.

This is geometry alone. Nothing here comes from the models that are fitted to their data.
"""

import numpy as np

from viewchain.models.rotations import FACES

FACE_POINTS = np.array(list(FACES.values()))
# How strongly each face attracts, in the order of FACES. Were they equal, the bias would look the
# same after any of a cube's 24 turns, which no real object's does.
FACE_SALIENCE = np.array([1.0, 0.55, 1.6, 1.6, 0.8, 0.35])

# Words for the same face, with how readily each is used.
FACE_WORDS = {
    "front": {"front": 1.0, "facing toward": 0.4},
    "back": {"back": 1.0, "facing away": 0.4},
    "left": {"left": 0.8, "side": 0.4, "profile": 0.2},
    "right": {"right": 0.8, "side": 0.4, "profile": 0.2},
    "top": {"top": 0.8, "above": 0.3, "overhead": 0.3},
    "bottom": {"bottom": 0.8, "below": 0.3, "underside": 0.3},
}
OBLIQUE_WORDS = ("tilted", "angled", "diagonal", "corner", "three-quarter")
ROLL_WORDS = ("upright", "upside down", "sideways")

# For each kind of stimulus on a circle: the angles that attract memory, and how strongly.
ATTRACTING_ANGLES = {
    "hue": {5: 1.0, 62: 0.7, 140: 1.5, 250: 1.5, 308: 0.8},
    "orientation": {45: 1.0, 135: 0.8},
}
# And the angle that each word suits best, with how far it reaches.
ANGLE_WORDS = {
    "hue": {
        "pink": (355, 18),
        "red": (28, 8),
        "orange": (58, 14),
        "brown": (78, 8),
        "yellow": (97, 10),
        "green": (148, 30),
        "blue": (240, 30),
        "purple": (305, 18),
    },
    "orientation": {
        "horizontal": (0, 6),
        "slightly rising": (18, 9),
        "rising": (45, 13),
        "leaning right": (72, 9),
        "vertical": (90, 6),
        "leaning left": (108, 9),
        "falling": (135, 13),
        "slightly falling": (162, 9),
    },
}
