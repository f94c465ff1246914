"""BLESS (Rudi, Calandriello, Carratino and Rosasco 2018) in NumPy, written from the method."""

import time

import numpy as np
from product import Array
from scipy.linalg import cholesky
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri
from scipy.spatial.distance import cdist

# Rows at a time, few enough that a block of kernel values stays in the cache.
BLOCK = 512


def matern(x: Array, y: Array, nu: float) -> Array:
    """The kernel of order 1/2 or 3/2 between points in units of the length scale."""
    t: Array = cdist(x, y)
    t *= -np.sqrt(2 * nu)
    k: Array = np.exp(t)
    if nu == 1.5:
        k *= np.subtract(1, t, out=t)
    return k


def estimate(at: Array, centres: Array, weights: Array, nu: float, lam: float) -> Array:
    """The leverage at each point, where the weighted centres stand in for all points."""
    gram = matern(centres, centres, nu) + np.diag(lam / weights)
    inverse = dtrtri(cholesky(gram, lower=True, overwrite_a=True), lower=True)[0]
    explained = np.empty(len(at))
    for first in range(0, len(at), BLOCK):
        v = dtrmm(1.0, inverse, matern(at[first : first + BLOCK], centres, nu).T, lower=True)
        explained[first : first + BLOCK] = np.einsum("ij,ij->j", v, v)
    return (1 - explained) / lam


def bless(x: Array, nu: float, lam: float, oversampling: float) -> Array:
    """Scores of all points. Each step down a path of λ draws the centres for the next."""
    random = np.random.default_rng(0)
    n = len(x)
    centres, weights = x[:1], np.ones(1)
    for level in np.geomspace(1, lam, int(np.log(1 / lam) / np.log(4)) + 2)[1:]:
        candidates = x[random.permutation(n)[: int(max(oversampling, 2) / level)]]
        leverage = estimate(candidates, centres, weights, nu, level)
        # Drawing without replacement, as in the paper's BLESS-R, has the smaller variance.
        chances = np.minimum(1, oversampling * leverage / len(candidates))
        drawn = random.random(len(candidates)) < chances
        drawn[np.argmax(chances)] = True
        centres, weights = candidates[drawn], 1 / (len(candidates) * chances[drawn])
    return estimate(x, centres, weights, nu, lam) / n


def bless_in(seconds: float, x: Array, nu: float, lam: float) -> tuple[Array, float]:
    """BLESS with its oversampling raised until it takes at least this long."""
    oversampling = 1.0
    while True:
        start = time.perf_counter()
        scores = bless(x, nu, lam, oversampling)
        taken = time.perf_counter() - start
        if taken >= seconds:
            return scores, taken
        oversampling *= min(4, max(1.15, (seconds / taken) ** 0.7))
