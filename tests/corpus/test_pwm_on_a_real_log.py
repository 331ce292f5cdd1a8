"""The example of docs/reference/vehicles.md: gm-pwm drives Ford's fan step on a real log."""
import re

from corpus import CORPUS, needs_corpus
from doc_examples import run_examples
from harness import ROOT

pytestmark = needs_corpus

PAGE = ROOT / "docs/reference/vehicles.md"
LOG = CORPUS / "vehicles/gt350/ac-idle.log"


def powertrain_frames(log):
    """Time and fan step, which is 23|5@0+ in the DBC file."""
    lines = [re.match(r"\((.*)\) \S+ (\w+)#(\w*)", line) for line in log.read_text().splitlines()]
    start_s = float(lines[0][1])
    return [(float(line[1]) - start_s, bytes.fromhex(line[3])[2] >> 3)
            for line in lines if line[2] == "421"]


def row(title):
    return [float(cell) for cell in re.search(rf"^\| {title} \|(.*)\|$", PAGE.read_text(),
                                              re.M)[1].split("|")]


def test_the_example_runs_and_its_table_is_true(tmp_path):
    for file in LOG, CORPUS / "dbc/opendbc/ford_lincoln_base_pt.dbc":
        (tmp_path / file.name).symlink_to(file)
    run_examples(PAGE, "sh corpus", tmp_path)
    for title, log in ("The real ECU", LOG), ("This node", tmp_path / "sent.log"):
        frames = powertrain_frames(log)
        steps = [min(frames, key=lambda frame: abs(frame[0] - time_s))[1]
                 for time_s in row("Time, s")]
        assert steps == row(title)
