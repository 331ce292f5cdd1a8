"""Every real DBC file loads, and decodes seeded random frames as canmatrix does.

The two differ in five ways. Each is handled, and explained, by one function here.
"""
import io
import json
import math
import random
import re

import canmatrix.formats.dbc
import pytest

from corpus import CORPUS, needs_corpus
from harness import fanecu

pytestmark = needs_corpus

FILES = sorted(path for path in CORPUS.rglob("*") if path.suffix.lower() == ".dbc")
EXTENDED_FLAG = 0x80000000
FRAMES_PER_MESSAGE = 4
FRAMES_PER_MULTIPLEXED_MESSAGE = 200


def with_flags_added(text):
    """Given an ID above 7FF without the extended flag, canmatrix drops the BO_ line and adds its
    signals to the message before. We take the ID as extended, so canmatrix gets the flag."""
    def flagged(match):
        number = int(match[2])
        return match[1] + b"%d" % (number | EXTENDED_FLAG if number > 0x7FF else number)

    return re.sub(rb"(?m)(\bBO_ +|^ *(?:VAL_|SIG_VALTYPE_|SG_MUL_VAL_) +)(\d+)\b", flagged, text)


def names_with_impossible_ids(text):
    """canmatrix cuts an ID of over 29 bits down to size. We match no frame to it."""
    return {name.decode() for number, name in re.findall(rb"(?m)^ *BO_ +(\d+) +(\w+)", text)
            if int(number) & ~EXTENDED_FLAG > 0x1FFFFFFF}


def drop_signals_that_run_off(message):
    """For these canmatrix raises an error, or pads the frame. We leave them out."""
    message.signals = [signal for signal in message.signals
                       if signal.start_bit + signal.size <= 8 * message.size]


def name_the_plain_multiplexor(message):
    """Once a message has an SG_MUL_VAL_ line, canmatrix forgets its signals that have only a mark
    such as m1. We take those as selected by the one multiplexor, so canmatrix is told that."""
    for signal in message.signals:
        if message.is_complex_multiplexed and signal.mux_val is not None:
            signal.muxer_for_signal = signal.muxer_for_signal or message.get_multiplexer.name


def expected_values(message, data):
    """Where a message has multiplexors side by side, canmatrix follows one of them. We follow
    each, so canmatrix is asked once for each."""
    signals = message.signals
    roots = [signal for signal in signals if signal.is_multiplexer and not signal.muxer_for_signal]
    values = {}
    for root in roots or [None]:
        message.signals = [s for s in signals if s is root or s not in roots]
        values.update(message.decode(data))
    message.signals = signals
    return {name: float(signal.phys_value) for name, signal in values.items()}


def random_frames(message, generator):
    """Random bytes seldom select a multiplexed signal, so those messages get small ones too."""
    for _ in range(FRAMES_PER_MESSAGE):
        yield generator.randbytes(message.size)
    for _ in range(FRAMES_PER_MULTIPLEXED_MESSAGE if message.is_multiplexed else 0):
        yield bytes(generator.choice([0, 0, 1, 2, 3, 4, 5, generator.randrange(256)])
                    for _ in range(message.size))


def log_line(time, message, data):
    identifier = message.arbitration_id
    mark = "##0" if len(data) > 8 else "#"
    digits = 8 if identifier.extended else 3
    return f"({time}.0) can0 {identifier.id:0{digits}X}{mark}{data.hex()}\n"


def test_the_corpus_has_its_dbc_files():
    assert len(FILES) > 100


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_it_loads_and_decodes_as_canmatrix_does(path):
    fanecu("check", "--dbc", path, "--input", "CoolantTemp=90")

    text = path.read_bytes()
    impossible = names_with_impossible_ids(text)
    matrix = canmatrix.formats.dbc.load(io.BytesIO(with_flags_added(text)))
    generator = random.Random(path.name)
    frames = []
    for message in matrix.frames:
        if message.name not in impossible:
            drop_signals_that_run_off(message)
            name_the_plain_multiplexor(message)
            frames += [(message, data) for data in random_frames(message, generator)]
    log = "".join(log_line(time, *frame) for time, frame in enumerate(frames))

    result = fanecu("decode", "-", "--dbc", path, "--json", input=log or "(0.0) can0 7FF#R\n")

    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(records) == len(frames)
    for record, (message, data) in zip(records, frames):
        assert record["message"] == message.name
        expected = expected_values(message, data)
        assert record["signals"].keys() == expected.keys(), (message.name, data.hex())
        for name, value in record["signals"].items():
            assert (not math.isfinite(expected[name]) if value is None else
                    math.isclose(value, expected[name], rel_tol=1e-12, abs_tol=1e-12)), name
