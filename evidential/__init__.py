"""Fuse conflicting evidence, classify with it, and rank uncertain alternatives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evidential.errors import InputError, LimitError, TotalConflictError

if TYPE_CHECKING:
    from evidential.tools.classify.estimator import EvidentialClassifier
    from evidential.tools.classify.result import classify
    from evidential.tools.fuse.comparison import compare
    from evidential.tools.fuse.one import fuse
    from evidential.tools.fuse.result import Fusion
    from evidential.tools.many.fuse import fuse_many
    from evidential.tools.many.result import Fusions
    from evidential.tools.rank.methods import rank
    from evidential.tools.rank.result import Ranking
    from evidential.tools.read.table import read_table

__all__ = [
    "EvidentialClassifier",
    "Fusion",
    "Fusions",
    "InputError",
    "LimitError",
    "Ranking",
    "TotalConflictError",
    "classify",
    "compare",
    "fuse",
    "fuse_many",
    "rank",
    "read_table",
]

# Imported on first use, so that the command line's help needs neither numba nor scikit-learn.
_MODULES = {
    "EvidentialClassifier": "tools.classify.estimator",
    "classify": "tools.classify.result",
    "Fusion": "tools.fuse.result",
    "fuse": "tools.fuse.one",
    "compare": "tools.fuse.comparison",
    "Fusions": "tools.many.result",
    "fuse_many": "tools.many.fuse",
    "Ranking": "tools.rank.result",
    "rank": "tools.rank.methods",
    "read_table": "tools.read.table",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'evidential' has no attribute {name!r}")
    return getattr(import_module(f"evidential.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
