"""Every benchmark of speed, or those that are named. Each ratio is within one run.

It exits with an error if a fast answer is not also an accurate one.
"""

import argparse
from importlib import import_module
from pathlib import Path

# With the option that each cannot do without.
BENCHMARKS = {
    "view_grid": None,
    "color_curve": "wcs",
    "label_scores": "wcs",
    "throughput": None,
    "scaling": None,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}")
    add("--wcs", type=Path, help="the folder of the World Color Survey")
    add("--peers", type=Path, metavar="VENV", help="an environment with embo and dit")
    add("--postgresql", metavar="URL", help="a server on which to make and drop databases")
    add("--dallinger", type=Path, metavar="VENV", help="needs --postgresql and redis-server")
    add("--threads", type=int, default=1, help="for both sides of the solver's comparisons")
    add("--seconds", type=float, default=10, help="for each server's turn")
    add("--rounds", type=int, default=3, help="of those turns; the median one is shown")
    add("--seed", type=int, default=2027, help="for the simulated data")
    options = parser.parse_args()
    if options.dallinger and not options.postgresql:
        parser.error("Dallinger needs --postgresql")
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name}")

    for name in options.names or BENCHMARKS:
        module, needed = import_module(f"benchmarks.{name}"), BENCHMARKS[name]
        print(f"\n{name}: {module.__doc__}", flush=True)
        if needed and not getattr(options, needed):
            print(f"Skipped, for want of --{needed}.")
        else:
            module.run(options)


if __name__ == "__main__":
    main()
