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
SANITIZE = ["-fsanitize=address,undefined", "-fno-builtin", "-ftrivial-auto-var-init=pattern"]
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


@functools.cache
def sanitized_core(build):
    """The object of each source. ASan guards a table only if it compiled the table's own file."""
    objects = {}
    for source in sorted(Path("ecu/core").rglob("*.c")):
        objects[source] = build / "sanitized" / source.with_suffix(".o")
        objects[source].parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*COMPILE, *SANITIZE, "-Iecu", "-c", "-o", objects[source], source],
                       check=True)
    return objects


@functools.cache
def asan_runtime():
    return subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()


@contextmanager
def built(mutant, core=None):
    """Gives what to preload, or None if the mutant does not compile. With the objects of a
    sanitized `core`, that is the whole core under ASan and UBSan."""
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
        library = preloaded = scratch / "mutant.so"
        if core:
            others = [core[source] for source in core if source not in {mutant.path, *sources}]
            sources = [*SANITIZE, "-Wl,-Bsymbolic", *sources, *others]
            preloaded = f"{asan_runtime()}:{library}"
        result = subprocess.run(
            [*COMPILE, f"-I{scratch}", "-Iecu", "-o", library, *sources], capture_output=True
        )
        yield preloaded if result.returncode == 0 else None


def failure_of(program, library):
    """What the test program printed if it failed, else None."""
    limit_s = PROPERTIES_CPU_LIMIT_S if program.name == "test_properties" else CPU_LIMIT_S
    environment = {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": "detect_leaks=0"}
    with subprocess.Popen(
        [program], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        # CPU time, so that a busy machine cannot pass for an endless loop.
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (limit_s, limit_s))
        try:
            output = process.communicate(timeout=10 * limit_s)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            # cmocka jumps out of a crash inside libc, whose lock then stays taken.
            process.kill()
            output = "it hung"
    return output if process.returncode != 0 else None
