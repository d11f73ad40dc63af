import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from benchmarks import textbook
from viewchain.models import InputError, ib_curve, reconstructions

BETAS = [1.05, 1.3, 2, 3.5, 6, 10, 30, 500]


def problem(seed):
    """A random source, with meanings that are either arbitrary or kernels in a space."""
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 50)
    if seed % 2:
        meanings = rng.dirichlet(np.full(rng.integers(2, 30), 10 ** rng.uniform(-1.5, 0.5)), count)
    else:
        points = rng.normal(size=(count, 2))
        meanings = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / rng.uniform(0.03, 3))
    return rng.dirichlet(np.ones(count)), meanings / meanings.sum(axis=1, keepdims=True)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10_000))
def test_never_worse_than_the_textbook_beyond_the_bound(seed):
    source, meanings = problem(seed)
    reference = np.array([textbook.solve(source, meanings, beta)[1] for beta in BETAS])
    excess = ib_curve(source, meanings, BETAS).objective - reference
    assert (excess <= 0.001 * np.minimum(BETAS, 10)).all()


def test_binary_symmetric_case_lies_on_the_known_curve():
    # Mrs. Gerber's lemma: an encoder that flips with probability d is optimal.
    def h(p):
        return entropy([p, 1 - p], base=2)

    flips = np.linspace(1e-9, 0.5, 20_001)
    for beta in (1.5, 2, 3, 8):
        best = (1 - h(flips) - beta * (1 - h(0.1 * (1 - flips) + 0.9 * flips))).min()
        curve = ib_curve([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [beta])
        assert curve.objective[0] == pytest.approx(best, abs=1e-4)


def test_reported_bits_belong_to_the_encoders():
    source, meanings = problem(2)
    curve = ib_curve(source, meanings, [4])
    encoder = curve.encoders[0]
    words = source @ encoder
    decoder = (source[:, None] * encoder).T @ meanings / words[:, None]
    assert encoder.sum(axis=1) == pytest.approx(1)
    assert curve.complexity[0] == pytest.approx(source @ entropy(encoder, words, 2, axis=1))
    assert curve.accuracy[0] == pytest.approx(
        words @ entropy(decoder, source @ meanings, 2, axis=1)
    )
    assert reconstructions(source, meanings, encoder) == pytest.approx(encoder @ decoder)


def test_results_follow_the_order_given():
    source, meanings = problem(4)
    ordered = ib_curve(source, meanings, [1.5, 3, 9])
    mixed = ib_curve(source, meanings, [3, 9, 1.5, 3])
    assert mixed.betas.tolist() == [3, 9, 1.5, 3]
    assert mixed.complexity.tolist() == ordered.complexity[[1, 2, 0, 1]].tolist()


def test_beta_up_to_one_gives_one_word():
    curve = ib_curve(*problem(4), [0, 0.2, 1])
    assert [encoder.shape[1] for encoder in curve.encoders] == [1, 1, 1]
    assert curve.complexity == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("steps", [0, 1, 4])
def test_steps_are_plain_updates_from_the_identity(steps):
    source, meanings = problem(6)
    encoder = ib_curve(source, meanings, [0.6], steps=steps).encoders[0]
    assert encoder == pytest.approx(textbook.solve(source, meanings, 0.6, steps=steps)[0], abs=1e-9)


def test_a_meaning_that_never_occurs_gets_the_word_of_its_twin():
    meanings = [[1, 0, 0], [0, 0.5, 0.5], [0, 0.5, 0.5]]
    curve = ib_curve([0.5, 0.5, 0], meanings, [5, 1000])
    assert curve.complexity == pytest.approx(1, abs=1e-6)
    for encoder in curve.encoders:
        assert encoder[2] == pytest.approx(encoder[1], abs=1e-6)


@pytest.mark.parametrize(
    ("source", "meanings", "betas", "message"),
    [
        ([1, 1], np.eye(2), [2], "source sums to 2"),
        ([0.5, 0.5], [[1, 0], [2, 1]], [2], "row 1 of meanings sums to 3"),
        ([0.5, 0.5], np.eye(3), [2], "2 entries but meanings has 3 rows"),
        ([0.5, np.nan], np.eye(2), [2], "negative or missing"),
        ([0.5, 0.5], np.eye(2), [-1], "none negative"),
    ],
)
def test_bad_input_is_named(source, meanings, betas, message):
    with pytest.raises(InputError, match=message):
        ib_curve(source, meanings, betas)
