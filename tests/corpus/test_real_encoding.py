"""Seeded values for every message of every real DBC file are encoded as canmatrix encodes them:
by the node, from a map's constants, and by the restbus, from steps."""
import io
import random
import struct
from collections import Counter

import canmatrix.formats.dbc
import pytest

from corpus import needs_corpus
from harness import fanecu
from test_real_dbc_files import (FILES, drop_signals_that_run_off, name_the_plain_multiplexor,
                                 names_with_impossible_ids, with_flags_added)
from whole_node import frames_in

pytestmark = [needs_corpus, pytest.mark.heavy]

FRAME_LENGTHS = {*range(9), 12, 16, 20, 24, 32, 48, 64}


def messages_of(path):
    """Those that a frame can be, and that one name and one ID pick out."""
    text = path.read_bytes()
    impossible = names_with_impossible_ids(text)
    frames = canmatrix.formats.dbc.load(io.BytesIO(with_flags_added(text))).frames
    uses = Counter(key for each in frames for key in (each.name.lower(), each.arbitration_id.id))
    for message in frames:
        drop_signals_that_run_off(message)
        name_the_plain_multiplexor(message)
        if (message.name not in impossible and message.size in FRAME_LENGTHS
                and uses[message.name.lower()] == uses[message.arbitration_id.id] == 1):
            yield message


def random_raw(signal, generator):
    if signal.is_float:
        return struct.unpack("f", struct.pack("f", generator.uniform(-1000, 1000)))[0]
    is_plain = (signal.factor, signal.offset) == (1, 0)
    bits = signal.size if is_plain else min(signal.size, 40)  # a double scales these exactly
    return generator.getrandbits(bits) - (signal.is_signed << bits - 1)


def pages_of(signal):
    return [low for low, _ in signal.mux_val_grp] or [signal.mux_val]


def bits_of(signal):
    """canmatrix counts big-endian bits from the top of each byte."""
    span = range(signal.start_bit, signal.start_bit + signal.size)
    return {bit if signal.is_little_endian else bit ^ 7 for bit in span}


def random_values(message, generator):
    """Raw values for one page. Of signals that overlap or share a name, one is enough."""
    names = Counter(signal.name.lower() for signal in message.signals)
    raws, taken = {}, set()

    def fill(signals):
        for signal in sorted(signals, key=lambda each: not each.is_multiplexer):
            if names[signal.name.lower()] > 1 or signal.factor == 0 or bits_of(signal) & taken:
                continue
            taken.update(bits_of(signal))
            members = [each for each in message.signals if each.mux_val is not None
                       and signal.is_multiplexer and each.muxer_for_signal == signal.name]
            page = raws[signal.name] = (pages_of(generator.choice(members))[0] if members
                                        else random_raw(signal, generator))
            fill([each for each in members if page in pages_of(each)])

    # Of multiplexors side by side, each has frames of its own.
    roots = [each for each in message.signals if each.is_multiplexer and each.mux_val is None]
    fill([each for each in message.signals if each.mux_val is None and each not in roots[1:]])
    return raws


def physical(signal, raw):
    return raw * float(signal.factor) + float(signal.offset) if signal.is_float else (
        format(raw * signal.factor + signal.offset, "f"))


def sent_id(message):
    """In J1939 the destination FE is a placeholder, and such a message goes to all."""
    number = message.arbitration_id.id
    has_placeholder = number >> 16 & 0xFF < 0xF0 and number >> 8 & 0xFF == 0xFE
    return number | 0xFF00 if message.is_j1939 and has_placeholder else number


def sent_by(result):
    return {number: payload[2:] if payload.startswith("#") else payload
            for _, number, payload in frames_in(result.stdout)}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_it_encodes_as_canmatrix_does(path, tmp_path):
    generator = random.Random(path.name)
    expected, sections, constants, settings = {}, "[CoolantTemp]\nfrom = 90\n", "", []
    for message in messages_of(path):
        raws = random_values(message, generator)
        if not raws:
            continue
        expected[sent_id(message)] = message.signals_to_bytes(raws).hex().upper()
        sections += f"[{message.name}]\npayload = {'00' * message.size}\n"
        values = [(message.signal_by_name(name), raw) for name, raw in raws.items()]
        settings.append(" and ".join(f"{message.name}.{signal.name} = {physical(signal, raw)}"
                                     for signal, raw in values))
        selectors = {signal.muxer_for_signal for signal, _ in values if signal.mux_val is not None}
        constants += "".join(
            f"[{message.name}.{signal.name}]\nfrom = {physical(signal, raw)}\nrange = none\n"
            for signal, raw in values if signal.name not in selectors)
    (tmp_path / "node.ini").write_text(sections + constants)
    (tmp_path / "restbus.ini").write_text(sections)
    if not expected:
        return

    by_node = fanecu("replay", "-", "--out", "-", "--dbc", path, "--map", tmp_path / "node.ini",
                     "--no-diag", "--tail", 1, input="(0.0) can0 7FF#R\n")
    assert sent_by(by_node) == expected

    by_restbus = fanecu("send", "-", "--once", "--dbc", path, "--map", tmp_path / "restbus.ini",
                        *settings)
    assert sent_by(by_restbus) == expected
