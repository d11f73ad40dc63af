"""Agglomerative IB (Slonim and Tishby, 1999), a baseline with hard categories."""

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.information import entropy, mutual_information, uncertainty


def agglomerative_curve(source: Floats, meanings: Floats) -> tuple[Floats, Floats]:
    """Complexity and accuracy in bits, from a word for each meaning down to one for all.

    Each step merges the two words whose merger loses least accuracy.
    """
    joint, words = source[:, None] * meanings, source.copy()

    def losses(word: int, others: np.ndarray) -> Floats:
        return uncertainty(joint[word] + joint[others]) - left[word] - left[others]

    left, alive = uncertainty(joint), np.arange(len(source))
    loss = np.full((len(source),) * 2, np.inf)
    for word in range(len(source)):
        loss[word, :word] = loss[:word, word] = losses(word, alive[:word])
    complexity, accuracy = [float(entropy(words))], [mutual_information(joint)]
    while len(alive) > 1:
        kept, gone = divmod(int(loss.argmin()), len(loss))
        accuracy.append(max(accuracy[-1] - loss[kept, gone], 0))
        joint[kept] += joint[gone]
        words[kept] += words[gone]
        left[kept], alive = uncertainty(joint[kept]), alive[alive != gone]
        complexity.append(float(entropy(words[alive])))
        others = alive[alive != kept]
        loss[gone] = loss[:, gone] = np.inf
        loss[kept, others] = loss[others, kept] = losses(kept, others)
    return np.array(complexity), np.array(accuracy)
