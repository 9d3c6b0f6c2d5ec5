import pytest
from sklearn.utils.estimator_checks import check_estimator

from osseo import Kriging, PcaSvr


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        Kriging(),
        PcaSvr(components=10, C=[1, 10], gamma=0.1, epsilon=0.1),
        pytest.param(PcaSvr(), marks=pytest.mark.slow),
        pytest.param(Kriging(kernel="matern52"), marks=pytest.mark.slow),
    ],
    ids=repr,
)
def test_scikit_learn_accepts_it(estimator):
    statuses = [check["status"] for check in check_estimator(estimator)]
    assert statuses.count("passed") > 45
