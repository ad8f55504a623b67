"""What an adapter's outputs mean. Training and judging both follow this."""

from harness.data.vocabulary import DIMENSIONS, RELATIONS

# For the pair: the logit that the second text breaks each relation to the first.
PAIR_OUTPUTS = RELATIONS
# For each token: it is part of no difference, or of a difference on one dimension.
TOKEN_CLASSES = (None, *DIMENSIONS)
