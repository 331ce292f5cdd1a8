"""Builds one mutant as a library, and runs test programs with it preloaded."""
import functools
import os
import resource
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

COMPILE = ["gcc", "-O1", "-std=c11", "-w", "-shared", "-fPIC", "-ffp-contract=off"]
# An index past its array fails here as it would in the sanitizer build.
COMPILE += [
    "-fsanitize=bounds-strict,shift,float-cast-overflow",
    "-fsanitize-undefined-trap-on-error",
]
# check_unchanged_passes shows that these are enough.
CPU_LIMIT_S = 3
PROPERTIES_CPU_LIMIT_S = 15


@functools.cache
def sources_that_use(header):
    return [
        source
        for source in sorted(Path("ecu/core").rglob("*.c"))
        if str(header) in subprocess.check_output(["gcc", "-MM", "-Iecu", source], text=True)
    ]


@contextmanager
def built(mutant):
    """Gives the library's path, or None if the mutant does not compile."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        changed = scratch / mutant.path.relative_to("ecu")
        changed.parent.mkdir(parents=True)
        if mutant.path.suffix == ".ini":
            shutil.copytree(mutant.path.parent, changed.parent, dirs_exist_ok=True)
        changed.write_text(mutant.source())
        sources = [changed]
        if mutant.path.suffix == ".h":
            sources = sources_that_use(mutant.path)
        elif mutant.path.suffix == ".ini":
            sources = [scratch / "embedded.c"]
            files = [*sorted(changed.parent.iterdir()), *sorted(Path("dbc").resolve().rglob("*.*"))]
            subprocess.run(
                [
                    "cmake",
                    f"-DOUTPUT={sources[0]}",
                    "-DFILES=" + ";".join(map(str, files)),
                    "-P",
                    "cmake/Embed.cmake",
                ],
                check=True,
            )
        library = scratch / "mutant.so"
        result = subprocess.run(
            [*COMPILE, f"-I{scratch}", "-Iecu", "-o", library, *sources], capture_output=True
        )
        yield library if result.returncode == 0 else None


def failure_of(program, library):
    """What the test program printed if it failed, else None."""
    limit_s = PROPERTIES_CPU_LIMIT_S if program.name == "test_properties" else CPU_LIMIT_S
    environment = {**os.environ, "LD_PRELOAD": str(library)}
    with subprocess.Popen(
        [program], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        # CPU time, so that a busy machine cannot pass for an endless loop.
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (limit_s, limit_s))
        output = process.stdout.read().decode(errors="replace")
    return output if process.returncode != 0 else None
