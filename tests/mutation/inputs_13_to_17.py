"""Random inputs for lessons 13 to 17, with every sign, size and scale that a statement allows."""

import numpy as np
import pandas as pd

from tests.mutation.inputs import inputs_for


def columns(rng, n, p):
    """Correlated columns, each with a centre and units of its own."""
    mixed = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) * rng.normal(size=p)
    return (mixed + rng.normal(0, 2, p)) * rng.lognormal(0, 1, p)


def regression(rng, n, p):
    X = columns(rng, n, p)
    return X, rng.normal(0, 10) + X @ rng.normal(0, 2, p) + 3 * rng.standard_t(3, n)


def points(rng, fewest=5):
    X, y = regression(rng, rng.integers(fewest, 30), 1)
    return X[:, 0], y


def old_and_new(rng):
    X = columns(rng, 30, rng.integers(1, 5))
    return X[: rng.integers(8, 20)], rng.uniform(0.5, 2) * X[-rng.integers(1, 10) :]


@inputs_for("13/leverages", 30)
def leverages(rng):
    return old_and_new(rng)[:1]


@inputs_for("13/most-influential", 400)
def most_influential(rng):
    return points(rng, fewest=4)


@inputs_for("13/weights", 30)
def weights(rng):
    x, means = points(rng)
    return x, means, rng.integers(1, 200, len(x))


@inputs_for("13/loaves", 30)
def loaves(rng):
    x, y = points(rng, fewest=10)
    return x, y - y.min(), rng.normal(0, 5, rng.integers(1, 5)), *rng.lognormal(0, 1, 2).tolist()


@inputs_for("13/huber-line", 30)
def huber_line(rng):
    x, y = points(rng, fewest=10)
    scale = rng.lognormal(0, 2)
    return x, scale * y, scale * rng.uniform(1, 6)


@inputs_for("14/birds-needed", 300)
def birds_needed(rng):
    se = rng.lognormal(0, 2)
    return se, int(rng.integers(3, 400)), se * rng.uniform(0.1, 1)


@inputs_for("14/slope-interval", 30)
def slope_interval(rng):
    return *points(rng), rng.uniform(0.5, 0.999)


@inputs_for("14/boat", 40)
def boat(rng):
    return *points(rng, fewest=3), rng.normal(0, 5), int(rng.integers(1, 40))


@inputs_for("14/crossing", 30)
def crossing(rng):
    x, y = points(rng, fewest=10)
    return x, y, rng.normal(0, 15), rng.integers(len(x), size=(rng.integers(2, 60), len(x)))


@inputs_for("14/conformal-interval", 300)
def conformal_interval(rng):
    m, scale = rng.integers(3, 100), rng.lognormal(2, 2)
    predictions, new = (scale * rng.lognormal(0, 1, size) for size in (m, rng.integers(1, 5)))
    levels = [level for level in (0.25, 0.5, 0.68, 0.75, 0.8, 0.9, 0.95) if (m + 1) * level <= m]
    return predictions * rng.normal(1, rng.uniform(0.1, 1), m), predictions, new, rng.choice(levels)


@inputs_for("15/strongest", 100)
def strongest(rng):
    n, p = rng.integers(8, 40), rng.integers(3, 9)
    names = rng.permutation(list("abcdefghi"))[:p].tolist()
    table = pd.DataFrame(columns(rng, n, p) ** rng.choice([1, 3], p), columns=names)
    table[names[0]] = (100 * table[names[0]]).round().astype(int)
    if rng.random() < 0.7:
        table.insert(int(rng.integers(p)), "make", rng.choice(["audi", "saab"], n))
    return table, names[rng.integers(p)], int(rng.integers(1, p))


@inputs_for("15/step", 30)
def step(rng):
    import torch

    p = rng.integers(1, 6)
    arrays = *regression(rng, rng.integers(2, 12), p), rng.normal(size=p), rng.normal(size=1)
    return *(torch.tensor(array, dtype=torch.float32) for array in arrays), rng.uniform(0.01, 0.5)


inputs_for("15/prepare", 40)(old_and_new)
inputs_for("15/strangeness", 40)(old_and_new)
inputs_for("17/peeking-transformer", 30)(old_and_new)


@inputs_for("15/without-each", 40)
def without_each(rng):
    return tuple(rng.integers(-9, 10, (2, rng.integers(2, 30))) * rng.lognormal(2, 3))


@inputs_for("16/digits-at-risk", 40)
def digits_at_risk(rng):
    X = columns(rng, rng.integers(6, 30), rng.integers(2, 5))
    return (np.column_stack([np.ones(len(X)), X]) if rng.random() < 0.5 else X,)


@inputs_for("16/cut-off", 300)
def cut_off(rng):
    X, y = regression(rng, rng.integers(7, 20), rng.integers(2, 7))
    return X * rng.lognormal(-1, 2), y, 10 ** rng.uniform(-3, -0.05)


@inputs_for("16/crossover", 40)
def crossover(rng):
    widths = np.sort(rng.choice(np.arange(2.0, 2000), rng.integers(3, 8), replace=False))
    powers = rng.permutation([rng.uniform(0.3, 1), rng.uniform(1.8, 3)])
    noise = rng.lognormal(0, 0.05, (2, len(widths)))
    return widths, *(rng.lognormal(0, 3, (2, 1)) * widths ** powers[:, None] * noise)


@inputs_for("16/one-pass", 15)
def one_pass(rng):
    cuts = np.cumsum(rng.integers(2, 200, rng.integers(2, 6)))
    X, y = regression(rng, cuts[-1] + 3, rng.integers(1, 4))
    *pieces, (X_new, _) = zip(np.split(X, cuts), np.split(y, cuts), strict=True)
    return pieces, X_new


@inputs_for("16/combine", 40)
def combine(rng):
    cuts = np.cumsum(rng.integers(6, 40, rng.integers(1, 6)))
    rows = np.column_stack([np.ones(cuts[-1]), *regression(rng, cuts[-1], rng.integers(1, 4))])
    return [np.linalg.qr(part, mode="r") for part in np.split(rows, cuts[:-1])], len(rows)


@inputs_for("17/penalty", 30)
def penalty(rng):
    return *regression(rng, rng.integers(3, 40), rng.integers(1, 6)), rng.lognormal(-2, 2)


@inputs_for("17/duality-gap", 30)
def duality_gap(rng):
    Z, y = regression(rng, rng.integers(3, 20), rng.integers(1, 5))
    return Z - Z.mean(axis=0), y - y.mean(), rng.normal(0, 0.3, len(y)), rng.lognormal(0, 2)


@inputs_for("17/best-split", 400)
def best_split(rng):
    x, y = points(rng, fewest=2)
    return x, y, int(rng.integers(1, len(x) // 2 + 1))


@inputs_for("17/boost", 20)
def boost(rng):
    X, y = regression(rng, rng.integers(30, 60), rng.integers(1, 4))
    # Trees break ties between columns at random, which only rows that they have not seen can show.
    X_new = X[:5] if X.shape[1] > 1 else rng.normal(X.mean(), 2 * X.std(), (5, 1))
    return X, y, X_new, int(rng.integers(1, 12)), rng.uniform(0.05, 1)
