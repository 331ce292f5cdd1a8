"""Runs one measurement on a tcp: bus and on a real vcan."""
import importlib
import os
import pickle
import subprocess
import sys
from pathlib import Path

from harness import ROOT

HERE = Path(__file__).resolve().parent


def on_each_bus(measure, scratch):
    """Yields the Figures of measure(bus, label), which runs in `scratch` beside ./bus_probe."""
    subprocess.run(["cc", "-O2", "-o", scratch / "bus_probe", HERE / "bus_probe.c"], check=True)
    for bus, launcher in (("tcp:0", []), ("vcan0", [ROOT / "scripts/can-guest"])):
        subprocess.run([*launcher, "env", f"PYTHONPATH={HERE.parent}", sys.executable, "-B",
                        __file__, measure.__module__, measure.__name__, bus],
                       cwd=scratch, check=True)
        yield from pickle.loads((scratch / "figures").read_bytes())


def probe(*arguments):
    return subprocess.check_output(["./bus_probe", *map(str, arguments)], text=True)


def address_of(node):
    """As bus_probe takes it."""
    return node.bus.rpartition(":")[2]


def main(module, function, bus):
    label = "tcp" if bus.startswith("tcp:") else "vcan"
    if "FANECU_EMULATED_CAN" in os.environ:
        label += " in QEMU"
    figures = list(getattr(importlib.import_module(module), function)(bus, label))
    Path("figures").write_bytes(pickle.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
