from pytest_example import assert_all_passed, run_a_copy


def test_the_pytest_example_passes_on_tcp(tmp_path):
    assert_all_passed(run_a_copy(tmp_path))


def test_the_pytest_example_shows_why_the_node_did_not_start(tmp_path):
    result = run_a_copy(tmp_path, "-x", FANECU_BUS="socketcand:none")
    assert result.returncode == 1 and "is not [HOST:]PORT" in result.stdout
