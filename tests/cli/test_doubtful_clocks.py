"""A clock keeps its usual reading if that gives a plausible drive. Else it gets the one reading
that fits, or is refused."""
import gzip

import pytest

from harness import fanecu
from logs import Replay, coolant, line

CSV = "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2\n"


def savvycan(stamps, ids=("6E0",)):
    return CSV + "".join(f"{stamp},{ids[i % len(ids)]},false,Rx,0,2,05,78\n"
                         for i, stamp in enumerate(stamps))


def table(times, heading="Time"):
    return f"{heading},CoolantTemp (C)\n" + "".join(f"{time},90\n" for time in times)


def refusal(log, *options):
    return fanecu("replay", "-", *options, input=log, status=2).stderr


def length_s(log, *options):
    summary = Replay(log, *options).summary
    assert summary["bad_lines"] == 0
    return summary["duration_s"] + summary["skipped_s"]


@pytest.mark.parametrize("log, seconds, notice", [
    (savvycan(range(0, 20_001, 50), ("6E0", "100")), 20, "--time-unit ms"),
    (savvycan(range(0, 900_001, 100)), 900, "--time-unit ms"),
    (savvycan(range(1700000000000, 1700000004001, 1000)), 4, "Unix time"),
    (savvycan(tenth // 10 for tenth in range(301)), 30, "--time-unit s"),
    (savvycan(stamp % 60_000 for stamp in range(50, 90_051, 100)), 90, "wrap at 60 s"),
    (savvycan(stamp % 10**6 for stamp in range(0, 7_000_001, 50_000)), 7, "every second"),
    ("".join(line(tenth % 10 / 10, coolant(90)) for tenth in range(6, 47)), 4, "every second"),
    ("base hex timestamps relative\n" + "".join(
        f"{fifth / 5} 1 6E0 Rx d 2 05 78\n" for fifth in range(31)), 6, "--stamps absolute"),
    (table(f"{46000.5 + second / 86400:.8f}" for second in range(0, 61, 5)), 60, "as days"),
    (table(f"{46000.5 + minute / 1440:.8f}" for minute in range(11)), 600, "as days"),
    (table(range(0, 5001, 250)), 5, "as milliseconds"),
    (table(range(1700000000000000, 1700000003000001, 500000)), 3, "as microseconds"),
    (table(["12:59:50", "12:59:58", "1:00:06"]), 16, "twelve hours"),
], ids=range(13))
def test_the_one_reading_that_fits_is_taken_and_announced(log, seconds, notice):
    assert length_s(log) == pytest.approx(seconds, abs=0.01)
    assert notice in Replay(log).warnings


def test_a_packed_log_is_read_twice_from_a_file_or_a_pipe(tmp_path):
    packed = gzip.compress(savvycan(range(0, 500_001, 100)).encode())
    (tmp_path / "a.csv.gz").write_bytes(packed)
    assert "5001 frames in 8 min 20 s" in fanecu("replay", tmp_path / "a.csv.gz").stdout
    assert b"5001 frames in 8 min 20 s" in fanecu("replay", "-", input=packed, text=False).stdout


@pytest.mark.parametrize("log, seconds", [
    (savvycan([*range(300), *range(100_000, 30_000_001, 100_000)]), 30),
    (savvycan(range(0, 500_001, 125), [f"{0x6E0 + 16 * i:X}" for i in range(-79, 1)]), 0.5),
    (savvycan(range(1700000000000, 1700002000001, 100_000)), 2),
    (savvycan(range(0, 200_000_001, 20_000_000)), 200),
    ("base hex timestamps relative\n" + "0.1 1 6E0 Rx d 2 05 78\n" * 31, 3),
    ("".join(line(tenth / 10, coolant(90)) for tenth in [*range(10), *range(1, 31)]), 3),
    (table(range(0, 3001, 300)), 3000),
    (table(f"{46000 + step / 1000:.3f}" for step in range(101)), 0.1),
], ids=["a buffer emptied at the start", "a full bus", "20 days of uptime", "a slow logger",
        "true gaps", "out of order", "a row in 5 min", "seconds of the day at 1 kHz"])
def test_an_ordinary_log_keeps_its_usual_reading(log, seconds):
    assert length_s(log) == pytest.approx(seconds)


GAPS = savvycan([20_000, 80_000] * 15)


@pytest.mark.parametrize("log, option, value, seconds", [
    (savvycan(range(0, 21, 2)), "--time-unit", "s", 20),
    (table(range(0, 300_001, 20_000)), "--time-unit", "us", 0.3),
    (table(f"{0.5 + second / 86400:.9f}" for second in range(31)), "--time-unit", "d", 30),
    (GAPS, "--stamps", "relative", 1.48),
], ids=["ms or s", "ms or us", "days or s", "gaps"])
def test_where_several_readings_fit_the_refusal_names_the_option(log, option, value, seconds):
    assert option in refusal(log)
    assert length_s(log, option, value) == pytest.approx(seconds, abs=0.001)


def test_the_users_word_outranks_every_doubt():
    assert length_s(savvycan(range(0, 1001, 100)), "--time-unit", "us") == 0.001
    assert length_s(GAPS, "--stamps", "absolute") == 0.06


@pytest.mark.parametrize("first, second, days", [
    ("2026-01-01 23:59:55", "2026-03-05 00:00:05", 62),
    ("01-Jan-2026 23:59:55", "05-Mar-2026 00:00:05", 62),
    ("Thu Jan 01 23:59:55 GMT 2026", "Thu Mar 05 00:00:05 GMT 2026", 62),
    ("28.02.2028 23:59:55", "01.03.2028 00:00:05", 1),
    ("01/20/2026 11:59:55 PM", "02/03/2026 12:00:05 AM", 13),
    ("03/04/2026 23:59:55", "03/05/2026 00:00:05", 0),
    ("03/04/2026 23:59:55", "04/04/2026 00:00:05", 0),
    ("26/04/03 23:59:55", "26/04/04 00:00:05", 0),
    ("2026-03-29T01:59:55+01:00", "2026-03-29T03:00:05+02:00", 0),
])
def test_dates_count(first, second, days):
    assert length_s(table([first, second])) == days * 86400 + 10


def test_a_date_in_a_column_of_its_own_counts():
    assert length_s(table(["2026-08-05,14:00:00", "2026-08-07,14:00:10"], "Date,Time")) == 172810


def test_a_pause_whose_length_is_in_doubt_says_so():
    replay = Replay(table(["03/04/2026 10:00:00", "03/06/2026 10:00:00"]))
    assert "several ways, and is taken as 2 days later" in replay.warnings


def test_dates_count_from_one_table_to_the_next(tmp_path):
    for day in (14, 16):
        stamps = (f"2026-08-{day} 10:00:{day + i}" for i in (0, 1))
        (tmp_path / f"{day}.csv").write_text(table(stamps))
    assert "47 h 45 min of gaps" in fanecu("replay", "14.csv", "16.csv", cwd=tmp_path).stdout


@pytest.mark.parametrize("gps, column", [
    (lambda second: min(second, 250), 2), (lambda second: second if second > 1 else None, 2),
    (lambda second: None, 2), (lambda second: second, None),
], ids=["loses its fix", "gets it late", "never has one", "runs"])
def test_of_several_time_columns_one_that_runs_is_taken(gps, column):
    def clock(second):
        return "-" if second is None else f"09:{second // 60:02}:{second % 60:02}"

    log = "GPS Time,Device Time,Injector time (ms),CoolantTemp (C)\n" + "".join(
        f"{clock(gps(second))},{clock(second)}.250,{second * 7 % 5},90\n" for second in range(301))
    assert length_s(log) == 300
    assert ('column 2, "Device Time"' in Replay(log).warnings) == (column == 2)


def test_a_count_of_rows_is_not_the_time():
    assert length_s(table(["1,0", "2,2.5", "3,4"], "Row,Time (s)")) == 4
