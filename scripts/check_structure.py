"""Checks the rules of the architecture that no linter knows. An argument names the root."""
import graphlib
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

LAYERS = (
    "core vtime preload base formats setup bus bench scenario replay verify views options jobs cli"
).split()
COMPILERS = {"gcc": "nm", "arm-linux-gnueabihf-gcc": "arm-linux-gnueabihf-nm"}
# Without position independence, a constant table of pointers is plainly read-only.
CORE_FLAGS = (
    "-std=c11 -O2 -Wall -Wextra -Wconversion -Werror -fno-pie -fno-stack-protector "
    "-U_FORTIFY_SOURCE -Wstack-usage=1024"
).split()
PURE_IMPORTS = re.compile(
    r"mem(cmp|cpy|move|set)|strn?len|fabs|floor|fmax|fmin|l?l?round|rint|__aeabi_\w+"
)
WRITABLE_SYMBOL_TYPES = set("bBcCdDgGsS")


def c_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.[ch]"))


def cycle_faults(uses: dict[str, set[str]]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "includes form a cycle: " + " -> ".join(error.args[1])


def include_faults(ecu: Path) -> Iterator[str]:
    """A module is a header with its source, so a circle of calls shows as one of includes."""
    folders: dict[str, set[str]] = defaultdict(set)
    modules: dict[str, set[str]] = defaultdict(set)
    for path in c_files(ecu):
        module = path.relative_to(ecu).with_suffix("")
        for used in map(Path, re.findall(r'#include "(.+)\.h"', path.read_text())):
            folders[str(module.parent)] |= {str(used.parent)} - {str(module.parent)}
            modules[str(module)] |= {str(used)} - {str(module)}
            if LAYERS.index(used.parts[0]) > LAYERS.index(module.parts[0]):
                yield f"{path}: {module.parent} must not include {used.parent}"
    # The parts of setup/ and views/ are used by their parent, so only siblings are compared.
    yield from cycle_faults({name: used for name, used in folders.items() if name not in LAYERS})
    yield from cycle_faults(modules)


def vehicle_name_faults(ecu: Path) -> Iterator[str]:
    for profile in sorted((ecu / "profiles").glob("*.ini")):
        for path in c_files(ecu):
            if re.search(rf"\b{re.escape(profile.stem)}\b", path.read_text(), re.IGNORECASE):
                yield f"{path}: names the vehicle {profile.stem}"


def purity_faults(ecu: Path, compiler: str, nm: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        linked = Path(scratch) / "core.o"
        sources = sorted((ecu / "core").rglob("*.c"))
        command = [compiler, *CORE_FLAGS, f"-I{ecu}", "-r", "-nostdlib", f"-o{linked}"]
        if subprocess.run([*command, *map(str, sources)]).returncode != 0:
            yield f"the core does not compile clean with {compiler}"
            return
        for line in subprocess.check_output([nm, "--portability", linked], text=True).splitlines():
            name, kind = line.split()[:2]
            if kind == "U" and not PURE_IMPORTS.fullmatch(name):
                yield f"the core imports {name} ({compiler})"
            elif kind in WRITABLE_SYMBOL_TYPES:
                yield f"the core has the writable global {name} ({compiler})"


def main() -> int:
    ecu = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent) / "ecu"
    faults = [*include_faults(ecu), *vehicle_name_faults(ecu)]
    for compiler, nm in COMPILERS.items():
        faults += purity_faults(ecu, compiler, nm)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
