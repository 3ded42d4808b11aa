"""Makes reference.json with SciPy, statsmodels and exact fractions, none of which share code with ours.

    pip install scipy statsmodels && python reference.py > reference.json
"""

import json
import random
from fractions import Fraction
from math import comb

import numpy
import scipy
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests


def lower(before, now):
    table = [[now[0], now[1] - now[0]], [before[0], before[1] - before[0]]]
    return stats.fisher_exact(table, alternative="less").pvalue


def differ(a, b):
    return stats.fisher_exact([[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]]).pvalue


def rate_case(passed, scored):
    interval = stats.binomtest(passed, scored).proportion_ci(method="wilson")
    k = min(5, scored)
    return {
        "count": [passed, scored],
        "low": interval.low,
        "high": interval.high,
        "k": k,
        "any": float(1 - Fraction(comb(scored - passed, k), comb(scored, k))),
        "all": float(Fraction(comb(passed, k), comb(scored, k))),
    }


def drop_case(baseline, scored, alpha):
    alarm = max((x for x in range(scored + 1) if lower(baseline, (x, scored)) <= alpha + 1e-12), default=-1)
    drop = 0
    if alarm >= 0:
        drop = baseline[0] / baseline[1] - optimize.brentq(lambda rate: stats.binom.cdf(alarm, scored, rate) - 0.8, 0, 1)
    return {"baseline": baseline, "scored": scored, "alpha": alpha, "alarm": alarm, "drop": drop}


def power_case(before, now, n):
    """The chance of an alarm when the baseline and the night are both drawn at random."""
    passes = numpy.arange(n + 1)
    b, x = numpy.meshgrid(passes, passes, indexing="ij")
    alarms = stats.hypergeom.cdf(x, 2 * n, b + x, n) <= 0.05 + 1e-12
    power = (stats.binom.pmf(b, n, before) * stats.binom.pmf(x, n, now))[alarms].sum()
    return {"before": before, "now": now, "n": n, "power": power}


def draw_count():
    scored = random.choice([1, 2, 3, 5, 10, 20, 37, 100, 1000])
    return random.randint(0, scored), scored


random.seed(1)
edges = [(0, 1), (1, 1), (0, 10), (10, 10), (3, 5), (49_000, 100_000)]
pairs = [((3, 3), (0, 3)), ((0, 9), (0, 9)), ((9, 9), (9, 9)), ((50_000, 100_000), (49_600, 100_000))]
pairs += [(draw_count(), draw_count()) for _ in range(60)]
families = [[0.01, 0.04, 0.03, 0.005], [0.5], [0.02, 0.02, 0.9], [0.001, 0.3, 0.012, 1.0, 0.013]]
baselines = [(2, 2), (3, 3), (2, 20), (9, 10), (18, 20), (20, 20), (25, 50), (90, 100)]
changes = [(0.9, 0.7), (0.9, 0.5), (0.9, 0.1), (0.5, 0.3), (0.5, 0.1)]
cases = {
    "rates": [rate_case(*count) for count in edges + [draw_count() for _ in range(30)]],
    "tests": [{"a": a, "b": b, "lower": lower(a, b), "differ": differ(a, b)} for a, b in pairs],
    "holm": [{"p": p, "corrected": list(multipletests(p, method="holm")[1])} for p in families],
    "drops": [drop_case(b, n, alpha) for b in baselines for n in (b[1], 30) for alpha in (0.05, 0.01)],
    "power": [power_case(before, now, n) for before, now in changes for n in (5, 10, 20, 50, 100)],
}

sections = [f'"scipy": "{scipy.__version__}"']
for name, rows in cases.items():
    sections.append(f'"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]")
print("{\n" + ",\n".join(sections) + "\n}")
