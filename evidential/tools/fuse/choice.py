"""The rule that a user chose, from the arguments that all the fusing tools share."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from evidential.core.evidence import Evidence
from evidential.fusion.classical import Combination
from evidential.fusion.definitions import ClusterRule
from evidential.fusion.rules import Method, check_method, combine


class Choice(NamedTuple):
    """A rule, and the order in which the cluster rule takes the sources."""

    method: Method
    order: str = "farthest"

    @classmethod
    def of(
        cls,
        method: Method,
        mu: float = 1.0,
        lam: float = 1.0,
        alpha: float = 1.0,
        order: str = "farthest",
    ) -> Self:
        """Check the arguments. All but `method` matter only if that is "cluster"."""
        rule = ClusterRule(mu, lam, alpha)
        check_method(method, order)
        check_method(rule, order)
        return cls(rule if method == "cluster" else method, order)

    def combine(self, sources: Evidence, names: Sequence[object] | None = None) -> Combination:
        """The rule on sources (..., sources, sets). `names` are the problems', for messages."""
        return combine(sources, self.method, order=self.order, names=names)
