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


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", text))


def options_of_the_program():
    commands = re.findall(r"^  (\w+)  ", fanecu("--help").stdout, re.M)
    helps = "".join(fanecu(command, "--help").stdout for command in commands)
    return {"--help", *re.findall(r"^  (--[\w-]+)", helps, re.M)}


def test_the_command_page_has_every_option():
    page = ROOT / "docs/reference/commands.md"
    assert options_of_the_program() - options_in(page.read_text()) == set()


def test_the_manual_names_no_option_that_the_program_lacks():
    of_other_tools = {"--build-arg", "--heavy", "--prefix"}
    known = options_of_the_program() | of_other_tools | {"--option"}
    for page in PAGES:
        if page.parent.name != "contributing":
            quoted = re.findall(r"`(--[^`]*)`|\bfanecu ([^|`\n]*)", page.read_text())
            assert options_in(" ".join(map("".join, quoted))) - known == set(), page
