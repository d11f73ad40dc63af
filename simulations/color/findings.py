"""What the color analysis found, in plain sentences for the top of its report."""

from viewchain.simulations.color.evaluation import ColorEvaluation
from viewchain.simulations.efficiency.findings import loss_sentence, off_the_curve_sentence


def color_finding(found: ColorEvaluation) -> list[str]:
    """Return the languages' loss, how it compares with the controls, and a caveat."""
    evaluation = found.evaluation
    return [
        loss_sentence(evaluation),
        _controls_sentence(found),
        off_the_curve_sentence(evaluation) or _source_sentence(found),
    ]


def _controls_sentence(found: ColorEvaluation) -> str:
    source = found.evaluation.main_source
    languages = len(found.evaluation.counted)
    winners = round(found.rotations[source].share_best * languages)
    sentence = (
        f"Compared with 39 copies of itself turned around the hue circle, a language is the most "
        f"efficient in {winners} of {languages} cases"
    )
    if random := found.gaussians[source]:
        sentence += f", and random systems fall {random['epsilon']:z.2f} bits short"
    return f"{sentence}."


def _source_sentence(found: ColorEvaluation) -> str:
    uniform = found.evaluation.by_source["uniform"].means()["ib"]["epsilon"]
    if found.evaluation.main_source == "uniform":
        return "These figures assume that every color is talked about equally often."
    origin = "you gave" if found.evaluation.main_source == "own" else "is estimated from the data"
    return (
        f"These figures depend on how often each color is talked about, which {origin}; if all "
        f"are equally common, the languages fall {uniform:z.2f} bits short."
    )
