"""What the J1939 tests share."""

SENSOR_OPEN = "18FEEE00#00FFFFFFFFFFFFFF"  # -40 degC
COOL = "18FEEE00#80FFFFFFFFFFFFFF"
STANDING = "18FEF100#FF0000FFFFFFFFFF"
SPEED_ERROR = "18FEF100#FFFFFEFFFFFFFFFF"

# The monitors judge each frame at once, and miss no input, so no test has to wait for them.
HASTY_FAN = ("--map", "j1939-fan", "--no-timeouts", "--set", "monitor_pause_time=0 s",
             "--set", "invalid_time=0 s", "--set", "heal_time=0 s")


def broadcast(source, pgn, data):
    """The frames of a BAM, from J1939-21."""
    packets = [data[at:at + 7].ljust(7, b"\xFF") for at in range(0, len(data), 7)]
    opening = (b"\x20" + len(data).to_bytes(2, "little") + bytes([len(packets), 0xFF])
               + pgn.to_bytes(3, "little"))
    return [f"1CECFF{source:02X}#{opening.hex().upper()}"] + [
        f"1CEBFF{source:02X}#{number:02X}{packet.hex().upper()}"
        for number, packet in enumerate(packets, 1)]
