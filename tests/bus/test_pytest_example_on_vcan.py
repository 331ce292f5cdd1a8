import pytest

from pytest_example import assert_all_passed, run_a_copy


@pytest.mark.parametrize("selection", [
    "50_s or reboot or your_own", pytest.param("test", id="all", marks=pytest.mark.heavy)])
def test_the_pytest_example_passes_on_vcan(tmp_path, selection):
    assert_all_passed(run_a_copy(tmp_path, "-k", selection, FANECU_BUS="vcan0"))
