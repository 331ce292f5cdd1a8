"""See scripts/mutate."""
import os
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutants import Mutant, mutants_of
from planted import PLANTED_BUGS
from trial import built, failure_of, sanitized_core

TARGET_PERCENT = 95


def listed_in(file_name):
    lines = Path(__file__).with_name(file_name).read_text().splitlines()
    return {line.strip() for line in lines if line.startswith("  ")}


def try_planted_bugs(build):
    missed = 0
    for test, file, right, wrong in PLANTED_BUGS:
        path = Path("ecu/core") / file
        ((number, line),) = [
            (number, line)
            for number, line in enumerate(path.read_text().split("\n"), 1)
            if right in line
        ]
        with built(Mutant(path, number, line.replace(right, wrong))) as library:
            assert library, f"the bug for {test} does not compile"
            caught = f"[  FAILED  ] {test}" in (
                failure_of(build / "tests/test_properties", library) or ""
            )
        print(f"{'caught' if caught else 'MISSED'} by {test}: {file}: {wrong}")
        missed += not caught
    return missed == 0


def check_unchanged_passes(path, programs, core=None):
    """Otherwise every mutant would seem to be killed."""
    with built(Mutant(path, 1, path.read_text().split("\n")[0]), core) as library:
        assert library, f"{path} does not compile as it is"
        for program in programs:
            assert failure_of(program, library) is None, f"{program} fails with {path} as it is"


def try_mutants(build, paths):
    paths = [path for path in paths if mutants_of(path)]
    programs = [
        build / "tests" / source.stem for source in sorted(Path("tests/unit/core").glob("test_*.c"))
    ]
    for path in paths:
        check_unchanged_passes(path, programs if path == paths[0] else programs[:1])
    programs.sort(key=lambda program: program.name == "test_properties")
    core = sanitized_core(build)
    check_unchanged_passes(paths[0], programs[:-1], core)
    kills = defaultdict(Counter)

    def fate_of(mutant):
        with built(mutant) as library:
            if library is None:
                return "stillborn"
            # The program that killed this file's other mutants is the likeliest to kill this one.
            for program in sorted(programs, key=lambda program: -kills[mutant.path][program]):
                if failure_of(program, library) is not None:
                    kills[mutant.path][program] += (
                        program != programs[-1]
                    )  # the slow one stays last
                    return "killed"
        with built(mutant, core) as library:
            assert library, f"{mutant.name} does not compile with the sanitizers"
            if any(failure_of(program, library) is not None for program in programs[:-1]):
                return "killed"
        if mutant.name not in known:
            print(f"survived at line {mutant.line_number}: {mutant.name}", flush=True)
        return known.get(mutant.name, "unexplained")

    known = {
        **dict.fromkeys(listed_in("equivalent.txt"), "equivalent"),
        **dict.fromkeys(listed_in("survivors.txt"), "survived"),
    }
    mutants = [mutant for path in paths for mutant in mutants_of(path)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        fates = list(pool.map(fate_of, mutants))

    for kind, suffixes in ("core", {".c", ".h"}), ("profiles", {".ini"}):
        tally = Counter(
            fate for mutant, fate in zip(mutants, fates) if mutant.path.suffix in suffixes
        )
        print(
            f"{kind}: {tally['killed']} killed, {tally['equivalent']} equivalent, "
            f"{tally['survived']} known to survive, {tally['unexplained']} unexplained; "
            f"{tally['stillborn']} did not compile"
        )
    percent = 100 * fates.count("killed") / max(1, len(fates) - fates.count("stillborn"))
    print(f"{percent:.1f} % killed")
    listed = {name for name in known if name.split(":")[0] in {path.name for path in paths}}
    outdated = listed - {
        mutant.name for mutant, fate in zip(mutants, fates) if fate in known.values()
    }
    for name in sorted(outdated):
        print(f"listed, but killed or gone: {name}")
    return "unexplained" not in fates and not outdated and percent >= TARGET_PERCENT


def main():
    build, *arguments = sys.argv[1:]
    if arguments == ["--planted"]:
        return try_planted_bugs(Path(build))
    everything = [*Path("ecu/core").rglob("*.[ch]"), *Path("ecu/profiles").glob("*.ini")]
    return try_mutants(Path(build), sorted(map(Path, arguments or everything)))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
