"""Two commands stand in for a Camaro's engine computer: draft, then run."""
import re
from statistics import mean

import pytest

from corpus import CORPUS, needs_corpus
from harness import fanecu
from panel_client import Panel
from whole_node import by_id

pytestmark = needs_corpus

DBC = CORPUS / "dbc/opendbc/gm_global_a_powertrain_generated.dbc"
LOG = CORPUS / "vehicles/camaro/idle.log"


def cycle_us(frames):
    return mean(after[0] - before[0] for before, after in zip(frames, frames[1:]))


def columns(frames):
    return list(map(set, zip(*(bytes.fromhex(payload) for _, payload in frames), strict=True)))


def test_each_message_has_the_logs_length_cycle_and_constant_bytes(tmp_path):
    draft = fanecu("check", "--dbc", DBC, "--node", "K20_ECM", LOG).stdout
    (tmp_path / "ecm.ini").write_text(draft)
    with Panel("run", "tcp:0", "--stepped", "--map", tmp_path / "ecm.ini",
               "--record", tmp_path / "sent.log") as node:
        node.play("wait 20 s")

    car, sent = by_id(LOG.read_text()), by_id((tmp_path / "sent.log").read_text())
    ecms = set(map(int, re.findall(r"(?m)^BO_ (\d+) .* K20_ECM$", DBC.read_text())))
    assert sent.keys() == ecms & car.keys() and len(sent) == 7
    for number, frames in sent.items():
        assert cycle_us(frames) == pytest.approx(cycle_us(car[number]), rel=0.01)
        for ours, theirs in zip(columns(frames), columns(car[number]), strict=True):
            assert ours == theirs or len(theirs) > 1
