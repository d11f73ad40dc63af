"""How a simulated participant remembers: with noise, and a pull toward landmarks."""

import numpy as np

from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.landmarks import ATTRACTING_ANGLES, FACE_POINTS, FACE_SALIENCE
from viewchain.experiments.tasks.stimulus_kinds import AngleKind, StimulusKind, View
from viewchain.models.arrays import Floats, unit
from viewchain.models.rotations import azimuth_elevation, views_at

# The six faces, upright and upside down.
_LANDMARKS = views_at(*azimuth_elevation(FACE_POINTS), [[0], [180]]).reshape(-1, 4)
_LANDMARK_SALIENCE = np.concatenate([FACE_SALIENCE, 0.6 * FACE_SALIENCE])


def remember(bot: Bot, kind: StimulusKind, view: View) -> View:
    """Return the view that the bot reproduces."""
    if bot.lapses():
        return kind.random_views(bot.rng, 1)[0]
    if isinstance(kind, AngleKind):
        return [_remember_angle(bot, kind, view[0])]
    return _remember_rotation(bot, np.array(view)).tolist()


def _remember_rotation(bot: Bot, view: Floats) -> Floats:
    closeness = _LANDMARKS @ view
    nearest = bot.choose(_LANDMARK_SALIENCE * np.exp(20 * np.abs(closeness)))
    landmark = _LANDMARKS[nearest] * np.sign(closeness[nearest])
    # A step of length x along the unit sphere of quaternions is a turn by 2x.
    noise = bot.rng.normal(0, np.radians(bot.noise_deg) / 2, 4)
    return unit(view + bot.pull * (landmark - view) + noise)


def _remember_angle(bot: Bot, kind: AngleKind, angle: float) -> float:
    period = kind.space.period
    attractors = ATTRACTING_ANGLES[kind.name]
    offsets = (np.array(list(attractors)) - angle + period / 2) % period - period / 2
    closeness = np.cos(2 * np.pi * offsets / period)
    nearest = bot.choose(np.array(list(attractors.values())) * np.exp(10 * closeness))
    noise = bot.rng.normal(0, bot.noise_deg * period / 360)
    return float(angle + 0.6 * bot.pull * offsets[nearest] + noise) % period
