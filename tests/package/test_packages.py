"""The ways to get fanecu: a clone, cmake --install, the .deb, and the container image."""
import json
import os
import platform
import re
import shutil
import subprocess

import pytest

from doc_examples import links_of, run_blocks, script_of
from harness import ROOT

pytestmark = pytest.mark.heavy


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900,
                            stdin=subprocess.DEVNULL, **options)
    assert result.returncode == 0, (result.stdout + result.stderr)[-5000:]
    return result.stdout


def assert_it_works(*fanecu, examples, **options):
    """The drive ends with a coolant sensor failure, so its code shows that all of it ran."""
    assert "P0118" in run(*fanecu, "demo", "--speed", "1000", **options)
    assert "P0118" in run(*fanecu, "replay", f"{examples}/drive.log", **options)


def assert_it_runs_a_program(*fanecu, examples, program):
    """Only the preloaded library can give it a CAN socket here."""
    assert "1 passed" in run(*fanecu, "test", f"{examples}/hot-idle.scenario", "--peer", program)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Clones the last commit, runs it as the README says, installs it below prefix/ and packs it.
    The clone is gone afterwards, so nothing can lean on it."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    folder = tmp_path_factory.mktemp("built")
    clone = folder / "clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    assert_it_works(clone / "scripts" / "run", examples="examples", cwd=clone)
    run("cmake", "--build", "build", "--target", "package", cwd=clone)
    run("cmake", "--install", "build", "--prefix", folder / "prefix", cwd=clone)
    shutil.move(next(clone.glob("build/fanecu_*.deb")), folder / "fanecu.deb")
    shutil.rmtree(clone)
    return folder


def test_the_installed_program_runs_outside_the_checkout(built, tmp_path):
    assert_it_works(built / "prefix/bin/fanecu", examples=built / "prefix/share/fanecu/examples",
                    cwd=tmp_path)


def test_the_installed_program_finds_its_library(built):
    assert_it_runs_a_program(built / "prefix/bin/fanecu", program="candump can0",
                             examples=built / "prefix/share/fanecu/examples")


def test_every_data_file_is_installed_and_can_be_used(built):
    data = built / "prefix/share/fanecu"
    for source, installed in (("dbc", "dbc"), ("ecu/profiles", "profiles"),
                              ("tests/scenarios", "scenarios")):
        run("diff", "-r", ROOT / source, data / installed)
    run(built / "prefix/bin/fanecu", "check", "--profile", data / "profiles/geo.ini",
        "--dbc", data / "dbc/fanecu.dbc")


@pytest.mark.parametrize("guide", [page.name for page in sorted((ROOT / "docs").glob("*.md"))
                                   if script_of(page, "sh")])
def test_each_guide_gives_its_result_from_the_installed_files_alone(built, guide, tmp_path):
    shutil.copytree(built / "prefix/share/fanecu/examples", tmp_path / "examples")
    run_blocks(built / "prefix/share/doc/fanecu/docs" / guide, "sh", tmp_path, built / "prefix/bin")


def test_the_installed_manuals_links_lead_somewhere(built):
    manual = built / "prefix/share/doc/fanecu"
    pages = [manual / "README.md", *manual.glob("docs/*.md"), *manual.glob("docs/reference/*.md")]
    assert [(page.name, file) for page in pages for file, _ in links_of(page)
            if not (page.parent / file).exists()] == []


def test_the_man_page_is_sound_and_holds_every_word_of_help(built):
    fanecu, page = built / "prefix/bin/fanecu", built / "prefix/share/man/man1/fanecu.1"
    shown = subprocess.run(["man", "--warnings", "--no-hyphenation", "--local-file", page],
                           capture_output=True, text=True, check=True,
                           env={**os.environ, "MANWIDTH": "1000", "LC_ALL": "C"})
    assert shown.stderr == ""
    commands = re.findall(r"^  ([a-z]+)  ", run(fanecu, "--help"), re.MULTILINE)
    assert "replay" in commands
    for command in commands:
        section = shown.stdout.split(f"FANECU {command.upper()}\n")[1]
        words = re.sub("Usage:|:", "", run(fanecu, command, "--help")).split()
        assert section.replace(":", "").split()[:len(words)] == words


def test_the_services_command_line_starts_a_node(built, tmp_path):
    unit = (built / "prefix/lib/systemd/system/fanecu@.service").read_text()
    [command] = re.findall(r"^ExecStart=(.*)", unit, re.MULTILINE)
    run("sh", "-c", command.replace("%i", "-"),
        env={"PATH": f"{built}/prefix/bin:{os.defpath}", "STATE_DIRECTORY": str(tmp_path),
             "FANECU_OPTIONS": "--profile geo"})
    assert (tmp_path / "faults.nvm").exists()


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    """A buildah with a store of its own, which holds "base": a bare system of this machine's
    release, from this machine's apt sources."""
    if os.geteuid() != 0:
        pytest.skip("building an image needs root")
    folder = tmp_path_factory.mktemp("images")
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    sources = run("apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) $(COMPONENT)",
                  "Identifier: Packages", f"Codename: {release}")
    assert sources, "apt has no package lists: run apt-get update"
    run("mmdebstrap", "--variant=apt", "--quiet", release, folder / "base.tar",
        *sorted(set(sources.splitlines())))

    command = ("env", "BUILDAH_ISOLATION=chroot", "buildah", "--storage-driver", "vfs",
               "--root", folder / "root", "--runroot", folder / "run")
    container = run(*command, "from", "scratch").strip()
    run(*command, "add", container, folder / "base.tar", "/")
    run(*command, "commit", "--rm", container, "base")
    yield command
    shutil.rmtree(folder)


def test_the_deb_brings_all_it_needs_to_a_bare_system(built, buildah):
    container = run(*buildah, "from", "--pull-never", "base").strip()
    run(*buildah, "copy", container, built / "fanecu.deb", "/tmp/")
    inside = (*buildah, "run", container, "--")
    run(*inside, "sh", "-c",
        "apt-get update && apt-get install -y --no-install-recommends /tmp/fanecu.deb")
    assert_it_works(*inside, "fanecu", examples="/usr/share/fanecu/examples")
    run(*buildah, "copy", container, shutil.which("candump"), "/tmp/")
    assert_it_runs_a_program(*inside, "fanecu", program="/tmp/candump can0",
                             examples="/usr/share/fanecu/examples")


def test_the_image_runs_as_a_plain_user_and_holds_no_compiler(buildah):
    run(*buildah, "bud", "--pull-never", "--build-arg", "BASE=base", "-f", "docker/Dockerfile",
        "-t", "fanecu", ".", cwd=ROOT)
    config = json.loads(run(*buildah, "inspect", "--type", "image", "fanecu"))["OCIv1"]["config"]
    inside = (*buildah, "run", run(*buildah, "from", "--pull-never", "fanecu").strip(), "--")
    assert_it_works(*inside, *config["Entrypoint"], examples="examples")
    run(*inside, *config["Entrypoint"], "run", "-", "--nvm", "/data/faults.nvm")
    assert run(*inside, "id", "-u") == "10001\n"
    run(*inside, "sh", "-c", "! command -v cc")
