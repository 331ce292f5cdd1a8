"""Raw values of more than 53 bits, which a double cannot tell from their neighbours."""
import pytest

from harness import fanecu
from logs import line, sent_lines

ODD = 2**53 + 1
DBC = f"""\
BU_: Ecm Cluster
BO_ 256 Eng: 1 Ecm
 SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" Cluster
BO_ 512 Key: 16 Ecm
 SG_ Plain : 0|64@1+ (1,0) [0|0] "" Cluster
 SG_ Started : 64|64@1+ (1,0) [0|0] "" Cluster
BO_ 513 Other: 16 Ecm
 SG_ Signed : 0|60@1- (1,0) [0|0] "" Cluster
 SG_ Scaled : 64|64@1+ (2,0) [0|0] "" Cluster
BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","StandardCAN_FD";
BA_DEF_DEF_ "VFrameFormat" "StandardCAN_FD";
BA_ "GenSigStartValue" SG_ 512 Started {2**64 - 3};
VAL_ 512 Plain {ODD} "Secret" ;
"""
OPTIONS = ["--dbc", "car.dbc", "--input", "CoolantTemp=Eng.Ect"]


@pytest.fixture(autouse=True)
def in_a_folder_with_the_dbc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "car.dbc").write_text(DBC)


def sent_bits(output):
    last = sent_lines(line(0, "100#96") + line(1, "100#96"), *OPTIONS, "--output", output)[-1]
    return int.from_bytes(bytes.fromhex(last[-32:]), "little")


@pytest.mark.parametrize("text, raw", [(ODD, ODD), (hex(2**64 - 2), 2**64 - 2), ("Secret", ODD),
                                       (2**64 - 1, 2**64 - 1), (2**63 + 1, 2**63 + 1)])
def test_a_constant_and_a_start_value_keep_every_bit(text, raw):
    assert divmod(sent_bits(f"Key.Plain={text}"), 2**64) == (2**64 - 3, raw)


@pytest.mark.parametrize("number", [-ODD, 2**59 - 1, 1 - 2**59])
def test_a_signed_constant_keeps_every_bit(number):
    assert sent_bits(f"Other.Signed={number}") == number % 2**60


@pytest.mark.parametrize("output, cause", [(f"Other.Signed={2**59 + 1}", "cannot hold"),
                                           (f"Other.Signed={2**59}", "cannot hold"),
                                           (f"Key.Plain={2**64}", "cannot hold"),
                                           (f"Other.Scaled={2 * ODD}", "too long to scale")])
def test_a_constant_that_would_be_rounded_is_refused(output, cause):
    assert cause in fanecu("check", *OPTIONS, "--output", output, status=2).stderr


def test_a_value_table_names_one_value_and_not_its_neighbour():
    log = "".join(line(time, "200##0" + raw.to_bytes(16, "little").hex())
                  for time, raw in enumerate([ODD - 1, ODD]))
    decoded = fanecu("decode", "-", "--dbc", "car.dbc", input=log).stdout.splitlines()

    assert ["Secret" in text for text in decoded] == [False, True]
