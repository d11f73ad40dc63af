"""The options' defaults and limits, for Python and the command line alike.

`viewchain --help` reads them, so this module imports nothing slow.
"""

from viewchain.models import iterated_learning, rkk
from viewchain.models.efficiency import curve_betas

SEED = 0

# Analysing and fitting memory data
BOOTSTRAP = 1000
PERMUTATIONS = 10_000
ROTATIONS = 1000
ROLL_SD = 0.5  # radians
SOURCE = "uniform"

# The efficiency of naming, in any domain
FOLDS = 5
CURVE_POINTS = len(curve_betas())
RESTARTS = rkk.RESTARTS
MAJOR_ITEMS = 1
MIN_RESPONSES = 0
VIEW_MEANING_VARIANCE = 0.005

# Color naming
COLOR_SPACE = "lab"
COLOR_VARIANCE = 64
COLOR_PERTURBATION = 0
COLOR_GAUSSIANS = 100
# Under the uniform source, the paper's 300 restarts leave RKK+ too dependent on the seed.
COLOR_RESTARTS = 1500
COLOR_MAJOR_CHIPS = 10
COLOR_ADDED_MAJOR_CHIPS = 5  # the paper's threshold for English
COLOR_MIN_RESPONSES = 5

# Learners' tasks
LEARNING_DOMAIN = "color"
TERMS = 4
CHAINS = 5
GENERATIONS = 12
MAX_GENERATIONS = 500
EXAMPLES_PER_TERM = iterated_learning.EXAMPLES_PER_TERM
HISTORY = 0
REPEATS = 1
MAX_REPEATS = 100

# Asking a learner
RETRIES = 2
MAX_RETRIES = 20
CONCURRENCY = 4
MAX_CONCURRENCY = 256
TIMEOUT_S = 120
MIN_TIMEOUT_S = 0.1
