"""What may follow a hyphen at the end of a line, and is no second half of a compound."""

CONJUNCTIONS = frozenset(["and", "or"])  # as in "pre- and post-war"
ENDINGS = frozenset(["ing", "ed", "er", "ers", "es"])  # a dictionary has these as words
