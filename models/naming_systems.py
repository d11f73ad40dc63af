"""Measures of naming systems. A system is an encoder q(w|m), of shape (meanings, words)."""

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.information import entropy, mutual_information

_CAPACITY_GAP = 1e-4  # nats
_MOST_UPDATES = 20_000


def complexity_accuracy(source: Floats, meanings: Floats, encoder: Floats) -> tuple[float, float]:
    """I(M;W) and I(W;U), in bits."""
    joint = source[:, None] * encoder
    return mutual_information(joint), mutual_information(joint.T @ meanings)


def gnid(source: Floats, first: Floats, second: Floats) -> float:
    """The generalised NID: 0 for equivalent systems, and 1 for unrelated ones."""

    def shared(a: Floats, b: Floats) -> float:
        return mutual_information(a.T @ (source[:, None] * b))

    most = max(shared(first, first), shared(second, second))
    return 1 - shared(first, second) / most if most > 1e-9 else 0.0


def nid(source: Floats, first: Floats, second: Floats) -> float:
    """The normalised information distance between two systems' mode maps.

    >>> nid(np.full(2, 0.5), np.array([[0.6, 0.4], [0.1, 0.9]]), np.eye(2))
    0.0
    """
    return float(nids(source, first.argmax(axis=1), second.argmax(axis=1)[None])[0])


def nids(source: Floats, modes: Ints, others: Ints) -> Floats:
    """The NID of one mode map (meanings,) from each of several (systems, meanings)."""
    shape = len(others), modes.max() + 1, others.max() + 1
    cells = np.ravel_multi_index((np.arange(len(others))[:, None], modes, others), shape)
    joint = np.bincount(cells.ravel(), np.tile(source, len(others)), np.prod(shape)).reshape(shape)
    own, theirs = entropy(joint.sum(axis=2)), entropy(joint.sum(axis=1))
    shared, most = own + theirs - entropy(joint.reshape(len(others), -1)), np.maximum(own, theirs)
    return np.where(most > 1e-9, 1 - shared / most.clip(1e-9), 0).clip(0, 1)


def mode_map(encoder: Floats) -> Floats:
    """The system that always says the modal word, and has no other words."""
    used, modal = np.unique(encoder.argmax(axis=1), return_inverse=True)
    return np.eye(len(used))[modal]


def major_terms(counts: Floats, least: int) -> np.ndarray:
    """Which words are modal for at least so many meanings."""
    return np.bincount(counts.argmax(axis=1), minlength=counts.shape[1]) >= least


def least_informative_source(encoder: Floats) -> Floats:
    """The source under which a system is most complex, by Blahut and Arimoto's algorithm."""
    source, own = np.full(len(encoder), 1 / len(encoder)), -np.log(2) * entropy(encoder)
    for _ in range(_MOST_UPDATES):
        surprise = own - encoder @ np.log(source @ encoder + 1e-300)
        if surprise.max() - source @ surprise < _CAPACITY_GAP:
            break
        source = normalize(source * np.exp(surprise) + 1e-100)
    return source


def word_informativeness(source: Floats, meanings: Floats, encoder: Floats) -> Floats:
    """How far each word moves the listener from the prior, in bits. Its mean is the accuracy."""
    heard = normalize((source[:, None] * encoder).T @ meanings + 1e-300)
    return -entropy(heard) - heard @ np.log2(source @ meanings + 1e-300)


def gaussian_meanings(squared_distances: Floats, variance: float) -> Floats:
    """The meanings ``m_i(j) ∝ exp(−d_ij² / 2σ²)``, one a row."""
    nearest = squared_distances.min(axis=1, keepdims=True)
    return normalize(np.exp((nearest - squared_distances) / (2 * variance)))


def squared_distances(first: Floats, second: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return cdist(first, second, "sqeuclidean")


def random_gaussian_system(
    points: Floats, words: int, variance: float, rng: np.random.Generator
) -> Floats:
    """Each word is a Gaussian at a random point, with random axes whose mean variance is given."""
    dimensions, logits = points.shape[1], []
    for centre in rng.choice(points, words, replace=False):
        mixing = rng.random((dimensions, dimensions))
        axes = np.linalg.eigh(mixing.T @ mixing)[1]
        variances = 1 + rng.exponential(max(variance - 1, 0), dimensions)
        logits.append(-0.5 * ((points - centre) @ axes) ** 2 @ (1 / variances))
    return normalize(np.exp(logits - np.max(logits, axis=0)).T)


def interpolate(known: Floats, values: Floats, points: Floats, variance: float) -> Floats:
    """Values at other points, by the radial basis functions ``√(d² / 2σ² + 1)``."""

    def basis(at: Floats) -> Floats:
        return np.sqrt(squared_distances(at, known) / (2 * variance) + 1)

    return basis(points) @ np.linalg.solve(basis(known), values)
