"""Prints reference.tsv, the values that the tests hold kappa to.

    pip install scikit-learn && python reference.py > reference.tsv

Each row has one digit an item: the top of its scale, and the two raters' marks.
"""
import math
import random
import warnings

import sklearn
from sklearn.metrics import cohen_kappa_score

warnings.simplefilter("ignore")  # an undefined kappa is a warning and NaN


def row(tops, first, second):
    common = math.lcm(*tops)
    a, b = ([mark * common // top for mark, top in zip(marks, tops)] for marks in (first, second))
    weights = None if common == 1 else "linear"
    kappa = cohen_kappa_score(a, b, labels=list(range(common + 1)), weights=weights)
    digits = ("".join(map(str, column)) for column in (tops, first, second))
    print(*digits, "undefined" if math.isnan(kappa) else f"{kappa:.12f}", sep="\t")


print(f"# scikit-learn {sklearn.__version__}: tops, first, second, kappa")
row([1] * 3, [1, 1, 1], [1, 1, 1])
row([2] * 3, [1, 1, 1], [1, 1, 1])
row([1, 2], [1, 2], [1, 2])
row([1] * 3, [1, 1, 1], [0, 0, 0])
row([1] * 4, [1, 1, 1, 1], [1, 0, 1, 1])
row([1] * 4, [0, 1, 0, 1], [1, 0, 1, 0])
row([2] * 4, [0, 2, 2, 0], [0, 2, 0, 0])
rng = random.Random(1)
for scales in ([1], [2], [1, 2], [1, 2, 3, 5]):
    for size in (1, 2, 5, 12, 30):
        for care in (0.2, 0.8):
            tops = [rng.choice(scales) for _ in range(size)]
            first = [rng.randint(0, top) for top in tops]
            second = [a if rng.random() < care else rng.randint(0, top) for a, top in zip(first, tops)]
            row(tops, first, second)
