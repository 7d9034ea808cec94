import random

import numpy as np

from tracebridge.ranking.stack import Stack
from tracebridge.ranking.terms import Bags, Vocabulary

FIELDS = 3


def test_after_any_edits_the_matrix_holds_the_texts_and_nothing_else():
    chance, vocabulary, stack = random.Random(0), Vocabulary(), Stack()

    def text():
        return Bags([chance.choices(range(30), k=chance.randrange(8)) for _ in range(FIELDS)], vocabulary)

    texts = [text()]
    for _ in range(500):
        texts = texts.copy()
        for _ in range(chance.randrange(3)):
            start = chance.randrange(len(texts) + 1)
            gone, added = chance.choices([0, 1, 1, 12], k=2)
            texts[start : start + gone] = [text() for _ in range(added)]
        texts = texts or [text()]
        expected = np.zeros((len(texts) * FIELDS, len(vocabulary)))
        for row, weights in enumerate(each.field(place) for each in texts for place in range(FIELDS)):
            expected[row, list(weights)] = list(weights.values())
        assert np.array_equal(stack.move_to(texts, len(vocabulary)).toarray(), expected)
