"""`EvidentialClassifier`: attributes become sources of evidence, and a fusion rule decides."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evidential.classification.gaussian import GaussianMasses
from evidential.core.evidence import Evidence, pignistic
from evidential.errors import InputError, LimitError, TotalConflictError
from evidential.fusion.cluster import MAX_HYPOTHESES, MAX_SIMPLE_HYPOTHESES
from evidential.fusion.rules import combine
from evidential.tools.classify.subsets import SOURCES, SubsetMasses, inner_folds, standard_form
from evidential.tools.fuse.choice import Choice
from evidential.tools.fuse.result import Fusion, fuse_evidence

MAX_CLASSES = {"subsets": MAX_SIMPLE_HYPOTHESES, "gaussian": MAX_HYPOTHESES}
SHARPNESS = np.geomspace(0.02, 50, 61)  # the power times the number of sources
FLOORS = expit(np.arange(-9, 3, 0.4))
_BATCH = 2**21  # masses held at once


class Ranges:
    """Each attribute's training range, with the lengths of its two tails as yardsticks.

    A tail spans a tenth of the attribute's distinct values, and at least five steps between them.

    >>> ranges = Ranges(np.arange(60.0).reshape(20, 3))
    >>> ranges.unfamiliar(np.array([[900.0, 800, 30], [900, 31, 30], [62, 63, 64]])).tolist()
    [True, False, False]
    """

    def __init__(self, X: np.ndarray) -> None:
        self.ends = np.full((4, X.shape[1]), np.nan)  # NaN for an attribute that does not vary
        for j, column in enumerate(X.T):
            if len(values := np.unique(column[~np.isnan(column)])) > 1:
                steps = min(len(values) - 1, max(5, len(values) // 10))
                self.ends[:, j] = values[[0, steps, -1 - steps, -1]]

    def unfamiliar(self, X: np.ndarray) -> np.ndarray:
        """True for each row of X that lies outside the ranges by more than one fault explains.

        More than a third of its readings lie a quarter of a tail outside, and without the worst
        their excesses add up to more than a tail. A lone reading must be two tails out. Readings at
        the very end of a range, such as flags and counts of 0, say nothing about the row's units.
        """
        least, low, high, most = self.ends
        with np.errstate(over="ignore"):
            excess = np.maximum((least - X) / (low - least), (X - most) / (most - high))
        excess = excess.clip(-10, 10).round(6)  # The last digits depend on the units.
        outside, present = np.sum(excess > 0.25, axis=1), np.sum(~np.isnan(excess), axis=1)
        at_an_end, excess = np.sum(excess == 0, axis=1), np.fmax(excess, 0)
        rest = excess.sum(axis=1) - np.where(present > 1, excess.max(axis=1), 1)
        return (outside > (present - at_an_end) / 3) & (rest.round(4) > 1)


class Calibration(NamedTuple):
    """p = (1 - floor) BetP^power / sum(BetP^power) + floor / K, which keeps the classes' order.

    >>> Calibration(power=0.5, floor=0.0)(np.array([[0.9, 0.1]])).round(2).tolist()
    [[0.75, 0.25]]
    """

    power: float
    floor: float

    def __call__(self, pignistic: np.ndarray) -> np.ndarray:
        """Probabilities (rows, classes) from pignistic ones."""
        tempered = softmax(self.power * np.log(pignistic.clip(1e-300)), axis=1)
        return (1 - self.floor) * tempered + self.floor / pignistic.shape[1]

    @classmethod
    def fit(cls, pignistic: np.ndarray, y: np.ndarray, sources: int) -> Self:
        """The grid's pair with the least log loss on held-out rows, under two weak priors.

        So that a few rows without an error do not give certainty, one more row counts as a guess,
        and the power is drawn toward one that about undoes the combining of n copies.
        """
        known, classes = ~np.isnan(pignistic[:, 0]), pignistic.shape[1]
        pignistic, y, floors = pignistic[known], y[known], FLOORS[:, None]
        losses = np.empty((len(SHARPNESS), len(FLOORS)))
        for i, sharpness in enumerate(SHARPNESS):
            true = cls(sharpness / sources, 0)(pignistic)[np.arange(len(y)), y]
            losses[i] = -np.log((1 - floors) * true + floors / classes).sum(axis=1)
        losses -= np.log(FLOORS / classes) * (1 - 1 / classes) + np.log1p(-FLOORS) / classes
        losses += np.log(SHARPNESS / 1.5)[:, None] ** 2
        best, floor = np.unravel_index(losses.round(6).argmin(), losses.shape)
        return cls(float(SHARPNESS[best] / sources), float(FLOORS[floor]))


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Fusion):
    """The fusion behind one prediction. Its `probability` is the raw pignistic one."""

    calibrated: pd.Series  # by class: what `predict_proba` gives
    atypical: list[str]  # the attributes whose readings were set aside
    unfamiliar: bool  # The row is unlike anything in training, so all its readings were set aside.

    def headline(self) -> str:
        """The prediction and the readings set aside, then the fusion's own summary."""
        best, chance = self.calibrated.idxmax(), self.calibrated.max()
        lines = [f"Predicted: {best}, with calibrated probability {chance:.4f}."]
        if self.unfamiliar:
            return (
                "This row is unlike anything in training, so its readings are all set aside as "
                "atypical. Check their units and their order.\n"
                f"The probabilities are the classes' shares in training: {best} has {chance:.4f}."
            )
        if self.atypical:
            lines.append(f"Set aside as atypical: {', '.join(self.atypical)}.")
        return "\n".join([*lines, f"Before calibration: {super().headline()}"])


class EvidentialClassifier(ClassifierMixin, BaseEstimator):
    """Classify by fusing evidence. It is deterministic, and NaN is a missing value.

    `masses` is "subsets" (trees and discriminants on subsets of the attributes, which set atypical
    readings aside) or "gaussian" (the fusion paper's: one source an attribute). `method`, `order`,
    `mu`, `lam` and `alpha` are those of `fuse`. A row unlike anything in training gets the classes'
    shares.

    Fitting sets `classes_`, `class_prior_`, `ranges_`, the mass generator `masses_`, and
    `calibration_`, which is learned on inner folds and changes no decision.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = EvidentialClassifier().fit(X, y)
    >>> model.predict([[5.0, 3.4, 1.5, 0.2], [6.9, np.nan, 5.9, 2.2]]).tolist()
    [0, 2]
    >>> model.explain([5.0, 3.4, 15.0, 0.2]).atypical
    ['x2']
    """

    def __init__(
        self,
        method: str = "cluster",
        masses: str = "subsets",
        *,
        order: str = "farthest",
        mu: float = 1.0,
        lam: float = 1.0,
        alpha: float = 1.0,
    ) -> None:
        self.method = method
        self.masses = masses
        self.order = order
        self.mu = mu
        self.lam = lam
        self.alpha = alpha

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _choice(self) -> Choice:
        return Choice.of(self.method, self.mu, self.lam, self.alpha, self.order)

    def _validated(self, X: ArrayLike, **how: Any) -> Any:
        """What scikit-learn makes of the input; a column of text is refused by name."""
        if isinstance(X, pd.DataFrame) and any(dtype == np.object_ for dtype in X.dtypes):
            X = X.fillna(np.nan)  # pandas.NA among objects would not convert.
        try:
            return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **how)
        except ValueError as error:
            if not (isinstance(X, pd.DataFrame) and "could not convert" in str(error)):
                raise
            names = ", ".join(map(repr, X.infer_objects().select_dtypes(exclude=["number", bool])))
            raise InputError(
                f"attributes must be numbers; encode {names}, as pandas.get_dummies does ({error})"
            ) from error

    def _check_classes(self, count: int) -> None:
        if count < 2:
            raise InputError("y has only one class; a classifier needs at least two")
        if count > (limit := MAX_CLASSES[self.masses]):
            able = [f"masses={name!r} takes {n}" for name, n in MAX_CLASSES.items() if n >= count]
            raise LimitError(
                f"masses={self.masses!r} takes at most {limit} classes, and there are {count:,}; "
                + (able[0] if able else "merge classes, or wrap the model in OneVsRestClassifier")
            )

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the masses and the calibration from X (rows, attributes) and labels y (rows,)."""
        self._choice()  # refuses a bad method or option
        if self.masses not in tuple(MAX_CLASSES):
            raise InputError(f"unknown masses {self.masses!r}; choose from subsets, gaussian")
        table, labels = self._validated(X, y=y)
        check_classification_targets(labels)
        classes, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
        self._check_classes(len(classes))
        self.classes_, self.class_prior_ = classes, counts / len(index)
        self.ranges_ = Ranges(table)
        self.masses_: SubsetMasses | GaussianMasses
        if self.masses == "subsets":
            self.masses_ = SubsetMasses().fit(table, index)
            evidence, truth = self.masses_.held_out_
            self.calibration_ = Calibration.fit(self._fused(evidence), truth, SOURCES)
        else:
            self.masses_ = GaussianMasses().fit(table, index)
            sources = max(1, int(np.isfinite(self.masses_.span_).sum()))  # attributes that vary
            self.calibration_ = Calibration.fit(*self._gaussian_held_out(table, index), sources)
        return self

    def _gaussian_held_out(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pignistic probabilities and true classes of the inner folds' held-out rows."""
        _, classes, rows = standard_form(X, y)
        X, y, fused = X[rows], y[rows], np.full((len(y), len(classes)), np.nan)
        for train, test in inner_folds(np.argsort(classes)[y]):
            fused[test] = self._pignistic(GaussianMasses().fit(X[train], y[train]), X[test])
        return fused, y

    def believed(self, X: np.ndarray) -> np.ndarray:
        """The array X (rows, attributes), with blanks for the rows far outside `ranges_`."""
        return np.where(self.ranges_.unfamiliar(X)[:, None], np.nan, X)

    def _fused(self, evidence: Evidence) -> np.ndarray:
        """BetP (rows, classes): by Murphy's rule in total conflict, NaN without any evidence."""
        result = pignistic(self._choice().combine(evidence).fused)
        if (clash := np.isnan(result[:, 0])).any():
            result[clash] = pignistic(combine(evidence[clash], "murphy").fused)
        result[~evidence.informative.any(axis=1)] = np.nan
        return result

    def _pignistic(self, masses: SubsetMasses | GaussianMasses, X: np.ndarray) -> np.ndarray:
        """`_fused` for the rows of X, a bounded number at a time."""
        classes, attributes = len(self.classes_), X.shape[1]
        nested = isinstance(masses, GaussianMasses)
        per_row = attributes * 2**classes if nested else SOURCES * (classes + 1) + attributes
        batches = gen_batches(len(X), max(1, _BATCH // per_row))
        parts = (masses.evidence(self.believed(X[batch])) for batch in batches)
        return np.concatenate(list(map(self._fused, parts)))

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        fused = self._pignistic(self.masses_, X)
        return np.where(np.isnan(fused), self.class_prior_, self.calibration_(fused))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Calibrated probabilities (rows, classes); without evidence, the classes' shares."""
        check_is_fitted(self, "calibration_")
        return self._probabilities(self._validated(X, reset=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, row: ArrayLike) -> Explanation:
        """The fusion behind the prediction for one row: a list, a Series or a one-row table."""
        check_is_fitted(self, "calibration_")
        X = self._one_row(row)
        frame, masses = tuple(map(str, self.classes_)), self.masses_
        evidence = replace(masses.evidence(self.believed(X))[0], frame=frame)
        names = np.array(getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])]))
        sources, aside = names.tolist(), ~np.isnan(X[0]) & self.ranges_.unfamiliar(X)
        if isinstance(masses, SubsetMasses):
            sources = [_source_name(s, *source, names) for s, source in enumerate(masses.sources())]
            aside |= masses.atypical(X)[0]
        try:
            fusion = fuse_evidence(evidence, sources, self._choice())
        except TotalConflictError:
            fusion = fuse_evidence(evidence, sources, Choice("murphy"))
        calibrated = pd.Series(self._probabilities(X)[0], frame, name="calibrated")
        unfamiliar = bool(aside.any() and not evidence.informative.any())
        own = {"atypical": names[aside].tolist(), "unfamiliar": unfamiliar}
        return Explanation(**vars(fusion), calibrated=calibrated, **own)

    def _one_row(self, row: Any) -> np.ndarray:
        named = getattr(self, "feature_names_in_", None)
        if isinstance(row, pd.Series):
            row = row.to_frame().T
        elif not isinstance(row, pd.DataFrame):
            row = np.atleast_2d(row)
            if named is not None and row.shape[1] == len(named):
                row = pd.DataFrame(row, columns=named)
        if len(row) != 1:
            raise InputError(f"explain takes one row, and there are {len(row):,}")
        return self._validated(row, reset=False)


def _source_name(number: int, kind: str, columns: np.ndarray, names: np.ndarray) -> str:
    """Such as `trees 2: all but width`; it lists the attributes read or left out, if fewer."""
    read, left_out = names[columns], np.delete(names, columns)
    if len(left_out) < len(read):
        return f"{kind} {number + 1}: all" + f" but {', '.join(left_out)}" * bool(len(left_out))
    return f"{kind} {number + 1}: {', '.join(read) or 'none'}"
