"""--encoding, for files that are neither Unicode nor Windows-1252."""
import pytest
from harness import fanecu

DBC = 'BO_ 256 Eng: 1 ECM\n SG_ Ect : 0|8@1+ (1,-40) [-40|215] "℃" X\n'
MAP = "; 水温, saved as UTF-8\n[CoolantTemp]\nfrom = Eng.Ect\ntimeout = 5 s\n"


@pytest.mark.parametrize("encoding", ["GBK", "shift_jis", "EUC-KR"])
def test_a_unit_in_another_encoding_gets_a_hint_and_the_option_reads_it(tmp_path, encoding):
    (tmp_path / "car.dbc").write_bytes(DBC.encode(encoding))
    (tmp_path / "car.ini").write_bytes(MAP.encode())
    replay = "replay", "-", "--dbc", "car.dbc", "--map", "car.ini", "--out", "-"
    options = {"cwd": tmp_path, "input": "(0.0) can0 100#96\n(0.5) can0 100#96\n"}

    assert "--encoding" in fanecu(*replay, status=2, **options).stderr
    assert "6C0#02" in fanecu(*replay, "--encoding", encoding, **options).stdout
    assert "110 ℃" in fanecu("decode", "-", "--dbc", "car.dbc", "--encoding", encoding,
                             **options).stdout


def test_an_unknown_encoding_is_refused():
    assert 'no encoding "GKB"' in fanecu("check", "--encoding", "GKB", status=2).stderr
