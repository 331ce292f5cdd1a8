"""What the diagnostic tests share: frames, and the tables of docs/reference/diagnostics.md."""
from harness import ROOT

SENSOR_OPEN = "6E0#0064"  # -40 degC
VIN = "1GNDU06D0MT100001"

# The monitors judge each frame at once, and miss no input, so no test has to wait for them.
HASTY = ("--no-timeouts", "--set", "monitor_pause_time=0 s", "--set", "invalid_time=0 s",
         "--set", "heal_time=0 s", "--input", "AcRequest=0")


def documented(heading):
    """The rows of the first table under a heading, each a list of cells."""
    page = (ROOT / "docs/reference/diagnostics.md").read_text()
    paragraphs = page.split(f"# {heading}\n")[1].split("\n\n")
    table = next(text for text in paragraphs if text.strip().startswith("|"))
    return [[cell.strip().replace("`", "") for cell in row.split("|")[1:-1]]
            for row in table.strip().splitlines()[2:]]


def documented_pids(mode):
    return {int(pid, 16) for pid, modes, *_ in documented("PIDs") if f"{mode:02X}" in modes}
