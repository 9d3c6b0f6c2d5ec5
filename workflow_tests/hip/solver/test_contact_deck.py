import shutil

import pytest

from benchmarks.contact import calculix


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("ccx") and shutil.which("time")), reason="needs CalculiX")
def test_the_benchmarks_calculix_model_is_as_accurate_as_it_claims():
    peer = calculix()
    assert max(map(abs, (peer.nodal_peak, peer.fitted_peak, peer.approach))) < 0.015
