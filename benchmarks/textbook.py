"""The textbook baseline: the model as the papers write it, in dense float64 NumPy on BLAS.

It shares no code with `models`, so it is also the tests' independent reference.
"""

from collections.abc import Sequence

import numpy as np

TINY = 1e-150  # keeps logarithms finite, and products clear of slow denormal numbers


def solve(
    source: np.ndarray,
    meanings: np.ndarray,
    beta: float,
    encoder: np.ndarray | None = None,
    steps: int | None = None,
) -> tuple[np.ndarray, float]:
    """Iterate the three self-consistent equations; return the encoder and F in bits.

    Starts from the identity unless given an encoder, and stops after ``steps`` updates or when F
    changes by less than 1e-6 nats.
    """
    encoder = np.eye(len(source)) if encoder is None else encoder
    meanings = np.maximum(meanings, TINY)
    log_prior = np.log(source @ meanings)
    objective, taken = np.inf, 0
    while True:
        joint = source[:, None] * encoder
        words = np.maximum(joint.sum(axis=0), TINY)
        decoder = np.maximum(joint.T @ meanings / words[:, None], TINY)
        log_decoder = np.log(decoder)
        complexity = (joint * np.log(np.maximum(encoder, TINY) / words)).sum()
        accuracy = words @ (decoder * (log_decoder - log_prior)).sum(axis=1)
        previous, objective = objective, complexity - beta * accuracy
        if taken == steps or (steps is None and abs(previous - objective) < 1e-6):
            return encoder, objective / np.log(2)
        logits = np.log(words) + beta * meanings @ log_decoder.T
        encoder = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), np.log(TINY)))
        encoder /= encoder.sum(axis=1, keepdims=True)
        taken += 1


def reconstructions(meanings: np.ndarray, encoder: np.ndarray) -> np.ndarray:
    """Each view's reconstruction, for a uniform source."""
    return encoder @ (encoder.T @ meanings / encoder.sum(axis=0)[:, None])


def chains(lattice: np.ndarray, heard: np.ndarray, sigma_s: float, iterations: int) -> np.ndarray:
    """The mean of all chains' beliefs at each iteration."""
    beliefs = np.exp((lattice @ lattice.T - 1) / sigma_s)
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    views = np.arange(len(lattice))
    means = [beliefs.mean(axis=0)]
    for _ in range(iterations):
        beliefs = np.maximum(beliefs * heard[views], TINY)
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        views = beliefs.argmax(axis=1)
        means.append(beliefs.mean(axis=0))
    return np.array(means)


def correlation(model: np.ndarray, data: np.ndarray, responses: np.ndarray) -> float:
    """Pearson's r over all iterations, each weighted by its number of responses."""
    weights = np.repeat(responses, data.shape[1])
    covariance = np.cov(model.ravel(), data.ravel(), aweights=weights)
    return float(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]))


def grid(
    space: np.ndarray,
    lattice: np.ndarray,
    to_fine: np.ndarray,
    data: np.ndarray,
    responses: np.ndarray,
    betas: Sequence[float],
    sigma_ps: Sequence[float],
    sigma_ss: Sequence[float],
) -> tuple[np.ndarray, np.ndarray]:
    """F (β, σ_p) and r (β, σ_p, σ_s) over a whole grid. ``to_fine`` interpolates the lattice."""
    source = np.full(len(space), 1 / len(space))
    objective = np.empty((len(betas), len(sigma_ps)))
    r = np.empty((*objective.shape, len(sigma_ss)))
    for p, sigma_p in enumerate(sigma_ps):
        meanings = np.exp(-(space**2) / (2 * sigma_p))
        meanings /= meanings.sum(axis=1, keepdims=True)
        for b, beta in enumerate(betas):
            encoder, objective[b, p] = solve(source, meanings, beta)
            heard = reconstructions(meanings, encoder)
            for s, sigma_s in enumerate(sigma_ss):
                model = (to_fine @ chains(lattice, heard, sigma_s, len(data) - 1).T).T
                r[b, p, s] = correlation(model / model.sum(axis=1, keepdims=True), data, responses)
    return objective, r


def curve(source: np.ndarray, meanings: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """F at each β, annealed downward from the identity."""
    encoder, objective = None, np.empty(len(betas))
    for index in np.argsort(-betas):
        encoder, objective[index] = solve(source, meanings, betas[index], encoder)
    return objective
