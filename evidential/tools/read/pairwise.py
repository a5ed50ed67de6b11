"""The criteria's weights from judgements on each pair of them."""

import numpy as np

# Saaty's mean inconsistency of random judgements on 3 to 15 criteria
RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)


def pairwise_weights(judgements: np.ndarray) -> tuple[np.ndarray, float]:
    """The principal eigenvector of positive judgements (n, n), and Saaty's consistency ratio.

    >>> weights, ratio = pairwise_weights(np.array([[1, 2, 6], [1 / 2, 1, 3], [1 / 6, 1 / 3, 1]]))
    >>> weights.round(3).tolist(), round(ratio, 9)
    ([0.6, 0.3, 0.1], 0.0)
    """
    n = len(judgements)
    eigenvalues, eigenvectors = np.linalg.eig(judgements)
    vector = abs(eigenvectors[:, eigenvalues.real.argmax()])
    excess = max(float(eigenvalues.real.max()) - n, 0.0)
    ratio = excess / (n - 1) / RANDOM_INDEX[min(n, 15) - 3] if n > 2 else 0.0
    return vector / vector.sum(), ratio
