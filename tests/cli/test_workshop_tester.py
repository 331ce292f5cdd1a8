"""scapy as a workshop tester: it builds each request, and must take the reply for its answer."""
import pytest
from scapy.contrib.automotive import uds
from scapy.contrib.automotive.obd.obd import OBD, OBD_S09

from harness import fanecu
from test_diagnostic_exchange import replies_to

P0118 = bytes.fromhex("011800")
EXTENDED = "1003"


def ask(request, *before):
    reply = type(request)(replies_to([*before, bytes(request).hex()])[-1])
    assert reply.service == request.service + 0x40 and reply.answers(request)
    return reply


@pytest.mark.parametrize("did, text", [(0xF187, b"FANECU-1"), (0xF188, b"fanecu"), (0xF189, None),
                                       (0xF18C, b"00000001"), (0xF195, None),
                                       (0xF197, b"FanControl")])
def test_the_identification(did, text):
    reply = ask(uds.UDS() / uds.UDS_RDBI(identifiers=[did]))
    assert reply.dataIdentifier == did
    assert reply.load == (text or fanecu("--version").stdout.split()[1].encode())


@pytest.mark.parametrize("text", ["", "x" * 33, "Kühler"])
def test_a_text_that_a_tester_could_not_show_is_refused(text):
    assert "--set" in fanecu("check", "--set", f"diag.system_name={text}", status=2).stderr


@pytest.mark.parametrize("control", range(4))
def test_communication_control(control):
    request = uds.UDS() / uds.UDS_CC(controlType=control, communicationType2=1)
    assert ask(request, EXTENDED).controlType == control


@pytest.mark.parametrize("setting", [1, 2])
def test_control_dtc_setting(setting):
    assert ask(uds.UDS() / uds.UDS_CDTCS(DTCSettingType=setting),
               EXTENDED).DTCSettingType == setting


def test_the_reports():
    def report(kind):
        return uds.UDS(bytes([0x19, kind]))  # scapy would add a DTC to 03, as in 2006

    assert ask(uds.UDS() / uds.UDS_RDTCI(reportType=0x14)).dataRecord == b""
    permanent = ask(uds.UDS() / uds.UDS_RDTCI(reportType=0x15))
    assert permanent.DTCStatusAvailabilityMask == 0xFF
    assert permanent.DTCAndStatusRecord == P0118 + b"\xAF"
    assert ask(report(0x03)).dataRecord == P0118 + b"\x01"
    # scapy knows no fields for this one.
    by_severity = ask(uds.UDS() / uds.UDS_RDTCI(reportType=0x42) / b"\x33\x08\x02")
    assert bytes(by_severity).endswith(P0118 + b"\xAF")


def test_clearing_the_emissions_group():
    ask(uds.UDS() / uds.UDS_CDTCI(groupOfDTCHighByte=0xFF, groupOfDTCMiddleByte=0xFF,
                                  groupOfDTCLowByte=0x33))


def test_the_cvn():
    [record] = ask(OBD() / OBD_S09(iid=[6])).data_records
    assert record.count == 1 and len(record.calibration_verification_numbers[0]) == 4
