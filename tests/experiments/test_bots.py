from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation

from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.memory.simulated import remember
from viewchain.experiments.tasks.naming.simulated import choose_word
from viewchain.experiments.tasks.naming.task import WORDS
from viewchain.experiments.tasks.stimulus_kinds import VIEWS_3D
from viewchain.models import angle_between, positions, random_views, roll, views_at


def test_memory_drifts_to_the_faces_upright_or_upside_down():
    rng = np.random.default_rng(0)
    views = random_views(rng, 300)
    for _ in range(12):
        bot = Bot.draw(rng)
        tries = np.array([remember(bot, VIEWS_3D, view) for view in views])
        views = np.where(angle_between(tries, views)[:, None] < 45, tries, views)
    places = positions(views)
    assert (np.abs(places).max(axis=1) > np.cos(np.radians(25))).mean() > 0.6  # by chance, 0.28
    rolls = np.abs(roll(views[np.abs(places[:, 1]) < 0.5]))
    assert (rolls < 30).mean() > 0.3 and (rolls > 150).mean() > 0.2  # by chance, 0.17 each


def test_bots_differ_and_each_keeps_its_traits():
    def error(bot):
        return np.median([angle_between(remember(bot, VIEWS_3D, front), front) for _ in range(100)])

    front = Rotation.identity().as_quat()
    bots = [Bot.draw(np.random.default_rng(seed)) for seed in range(15)]
    assert np.corrcoef(list(map(error, bots)), list(map(error, bots)))[0, 1] > 0.8


def test_words_follow_the_faces():
    rng = np.random.default_rng(0)
    for angles, word in [((0, 0), "front"), ((90, 0), "left"), ((0, 90), "top")]:
        names = Counter(
            choose_word(Bot.draw(rng), VIEWS_3D, views_at(*angles), WORDS) for _ in range(100)
        )
        assert names.most_common(1)[0][0] == word and len(names) > 3
