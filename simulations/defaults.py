"""The defaults of `analyze` and `simulate`, apart from their code so that `--help` stays quick."""

BOOTSTRAP = 1000
PERMUTATIONS = 10_000
ROTATIONS = 1000
ROLL_SD = 0.5  # radians
SOURCE = "uniform"
SEED = 0
