"""Logistic regression with a column of weights for each topic, which the data must pull apart from their mean."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from constraints.matcher.table import Topic

TOPICS = list(Topic)
TOWARDS_ZERO = 12  # the penalty on a signal's mean weight
TOWARDS_MEAN = 20  # and on how far one topic's departs from that
LEAST_SCALE = 0.25  # so that a signal which is seldom seen gets no large weight from a few pairs


def fit(signals, topics, labels, importance, directions):
    """Returns a row for each signal and a last one for the bias. A signal's weights keep to its direction."""
    mean, scale = (
        signals.mean(0),
        np.maximum(signals.std(0), np.minimum(np.ptp(signals, axis=0), 1) * LEAST_SCALE) + 1e-9,
    )
    standard = np.c_[(signals - mean) / scale, np.ones(len(signals))]
    parts = [(standard[own], labels[own], importance[own]) for own in (topics == at for at in range(len(TOPICS)))]
    is_signal = np.r_[np.ones(len(directions)), 0][:, None]

    def loss(flat):
        weights = flat.reshape(-1, len(TOPICS))
        shared = weights.mean(1, keepdims=True)
        departure = (weights - shared) * (is_signal + 0.1 * (1 - is_signal))
        total = (
            TOWARDS_ZERO / 2 * (shared**2 * is_signal).sum() + TOWARDS_MEAN / 2 * (departure * (weights - shared)).sum()
        )
        gradient = TOWARDS_ZERO * shared * is_signal / len(TOPICS) + TOWARDS_MEAN * departure
        for column, (rows, same, counts) in enumerate(parts):
            odds = rows @ weights[:, column]
            total += counts @ (np.logaddexp(0, odds) - same * odds)
            gradient[:, column] += rows.T @ (counts * (expit(odds) - same))
        return total, gradient.ravel()

    limits = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [limits[direction] for direction in (*directions, 0) for _ in TOPICS]
    found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7})
    weights = found.x.reshape(-1, len(TOPICS))
    plain = weights[:-1] / scale[:, None]
    return np.r_[plain, [weights[-1] - mean @ plain]]


def log_odds(weights, signals, topics):
    return (signals * weights[:-1].T[topics]).sum(1) + weights[-1][topics]


def named(weights, signals, columns):
    """Gives the rows of weights that are not all zero, by the name of their signal."""
    names = [*(list(signals)[at] for at in columns), "bias"]
    rows = ([round(weight, 2) + 0 for weight in row] for row in weights.tolist())
    return {name: row for name, row in zip(names, rows, strict=True) if any(row)}


def write(file, weights):
    """Writes a file of weights, with a line for each signal that gives its weight for each topic."""
    tables = (
        f' "{question}": {{\n' + ",\n".join(f'  "{name}": {json.dumps(row)}' for name, row in rows.items()) + "\n }"
        for question, rows in weights.items()
    )
    Path(str(file)).write_text(f'{{\n "topics": {json.dumps(TOPICS)},\n' + ",\n".join(tables) + "\n}\n")
