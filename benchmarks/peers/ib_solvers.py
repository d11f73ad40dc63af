"""Times a published IB solver. It runs in an environment that has it, and prints JSON.

Its arguments are the solver's name, and a file with ``joint`` and evenly spaced ``betas``.
"""

import json
import sys
import time

import numpy as np


def embo(joint: np.ndarray, betas: np.ndarray) -> list[float]:
    """With its default 3 restarts."""
    from embo import InformationBottleneck

    grid = {"minbeta": betas[0], "maxbeta": betas[-1], "numbeta": len(betas)}
    solver = InformationBottleneck(pxy=joint, ensure_monotonic_bound=False, **grid)
    complexity, accuracy, _, solved = map(np.array, solver.get_bottleneck())
    return (complexity - solved * accuracy).tolist()


def dit(joint: np.ndarray, betas: np.ndarray) -> list[float]:
    """With 3 restarts, where its default is 250."""
    from dit.rate_distortion.blahut_arimoto import blahut_arimoto_ib

    def information(table: np.ndarray) -> float:
        product, some = np.outer(table.sum(axis=1), table.sum(axis=0)), table > 1e-100
        return float(table[some] @ np.log2(table[some] / product[some]))

    solved = (blahut_arimoto_ib(joint, beta, restarts=3)[1] for beta in betas)
    pairs = zip(solved, betas, strict=True)
    return [information(q.sum(axis=1)) - beta * information(q.sum(axis=0)) for q, beta in pairs]


if __name__ == "__main__":
    problem, solve = np.load(sys.argv[2]), {"embo": embo, "dit": dit}[sys.argv[1]]
    __import__(sys.argv[1])
    start = time.perf_counter()
    objective = solve(problem["joint"], problem["betas"])
    print(json.dumps({"seconds": time.perf_counter() - start, "objective": objective}))
