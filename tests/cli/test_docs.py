"""The docs' examples run, their links lead somewhere, and their tables match the product."""
import re

import pytest
from doc_examples import PAGES, links_of, pages_with, run_examples
from harness import ROOT, fanecu


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", pages_with("sh"), ids=page_name)
def test_the_examples_run(page, tmp_path):
    run_examples(page, "sh", tmp_path)


@pytest.mark.parametrize("script", [
    "echo 41 05 83  # the reply: 41 05 82",
    ": 41 05 82  # 41 05 82",
    "echo on  # prints: off",
    "echo b; echo a  # prints: a\n# prints: b",
])
def test_an_example_fails_if_its_comment_states_other_output(script, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\n{script}\n```\n")
    with pytest.raises(AssertionError, match="not in its place"):
        run_examples(page, "sh", tmp_path)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_each_link_leads_somewhere(page):
    for file, anchor in links_of(page):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    for page in PAGES[1:]:
        assert f"({page.relative_to(ROOT)})" in PAGES[0].read_text()


def test_the_vehicle_page_links_every_scenario():
    text = (ROOT / "docs/reference/vehicles.md").read_text()
    for scenario in (ROOT / "tests/scenarios").rglob("*.scenario"):
        assert f"(../../{scenario.relative_to(ROOT)})" in text


@pytest.mark.parametrize("command", ["run", "replay", "demo", "test", "verify", "check", "decode"])
def test_the_command_page_has_every_option(command):
    text = (ROOT / "docs/reference/commands.md").read_text()
    for option in re.findall(r"^  (--[\w-]+)", fanecu(command, "--help").stdout, re.M):
        assert f"`{option}" in text
