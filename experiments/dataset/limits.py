"""The largest designs that a study may run, and so the largest that a table may hold."""

MAX_CHAINS = 100_000  # of one object; and as many named views
MAX_ITERATION = 500
MAX_LEXICON = 100
MAX_WORD_CHARACTERS = 60
