import pytest
from doc_examples import pages_with, run_examples


@pytest.mark.parametrize("page", pages_with("sh vcan"), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    run_examples(page, "sh vcan", tmp_path)
