"""What an evaluation found, in plain sentences for the top of its report."""

import numpy as np

from viewchain.models.resampling import mean_interval
from viewchain.simulations.efficiency.evaluation import Evaluation


def loss_sentence(evaluation: Evaluation) -> str:
    """Say how far the counted languages are from the best trade-off, and how sure that is."""
    scores = evaluation.main.held_out
    losses = np.array([each["ib"].epsilon for each in scores.values()])
    curve = evaluation.main.frontier.curve
    accuracy = np.mean([each["ib"].accuracy for each in scores.values()])
    conveyed = f"{accuracy:.2f} bits about what is meant"
    best = "the best trade-off between simple and accurate naming"
    if len(losses) == 1:
        return (
            f"The words of {next(iter(scores))} convey {conveyed}, of {curve.accuracy.max():.2f} "
            f"possible, and fall {losses[0]:z.2f} bits short of {best}; one language gives no "
            "interval."
        )
    mean, half = map(float, mean_interval(losses))
    return (
        f"On average, the {len(losses)} languages convey {conveyed}, and fall {mean:z.2f} bits "
        f"short of {best} (95% interval {max(mean - half, 0):z.2f} to {mean + half:z.2f}, if the "
        "languages are unrelated)."
    )


def off_the_curve_sentence(evaluation: Evaluation) -> str | None:
    """Warn if the loss of some language means little, since it lies beyond the IB curve's end."""
    count = len(evaluation.beyond_the_curve)
    if not count:
        return None
    return (
        f"The loss is understated for {count} of the {len(evaluation.systems)} naming systems "
        "here, for telling apart items whose meanings barely differ."
    )


def domain_finding(evaluation: Evaluation, *, meanings_from_words: bool) -> list[str]:
    """Return the two or three sentences that open a domain's section.

    Parameters
    ----------
    evaluation
        The domain's scores.
    meanings_from_words
        Whether the meanings were built from the words that are scored, as those of views are.
    """
    sentences = [loss_sentence(evaluation)]
    losses = {name: each["ib"].epsilon for name, each in evaluation.main.held_out.items()}
    if len(losses) > 1:
        nearest, *_, farthest = sorted(losses, key=losses.__getitem__)
        sentences.append(
            f"The loss runs from {losses[nearest]:z.2f} bits for {nearest} to "
            f"{losses[farthest]:z.2f} for {farthest}."
        )
    elif meanings_from_words:
        sentences.append(
            "The meanings of views are built from the same words that are scored, which favours "
            "those words."
        )
    no_control = (
        "No chance systems were scored, so a small loss does not by itself show that the words "
        "were shaped for efficiency."
    )
    sentences.append(off_the_curve_sentence(evaluation) or no_control)
    return sentences
