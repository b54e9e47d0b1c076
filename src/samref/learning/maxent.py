"""Maximum entropy modelling (Nøklestad 2.3), which is multinomial logistic regression."""

from collections.abc import Sequence

from scipy.sparse import csr_array

from samref.learning.base import check_positive
from samref.learning.encoding import CodeArray
from samref.learning.vectorizer import VectorClassifier, extract_linear_weights
from samref.utils.npz import ArrayDict


class MaxentModel(VectorClassifier):
    """Multinomial logistic regression over one-hot encoded rows.

    Args:
        C: The variance of the Gaussian prior.
        iterations: The maximum number of optimizer iterations.
        numeric: The indices of the numeric columns.
    """

    name = "maxent"

    def __init__(self, C: float = 1.0, iterations: int = 1000, numeric: Sequence[int] = ()) -> None:
        self.C = C
        self.iterations = iterations
        self.numeric = numeric

    def _check_parameters(self) -> None:
        check_positive("C", self.C)
        check_positive("iterations", self.iterations, integer=True)

    def _fit_vectors(self, vectors: csr_array, labels: CodeArray) -> ArrayDict:
        from sklearn.linear_model import LogisticRegression

        return extract_linear_weights(
            LogisticRegression(C=self.C, max_iter=self.iterations).fit(vectors, labels)
        )
