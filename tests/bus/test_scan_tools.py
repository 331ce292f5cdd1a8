"""Two diagnostic clients that we did not write, on a real vcan and the kernel's ISO-TP."""
import subprocess

import pytest
from scapy.contrib.automotive import uds
from scapy.contrib.automotive.obd import obd, scanner
from scapy.contrib.isotp.isotp_native_socket import ISOTPNativeSocket

from diagnostics import HASTY, SENSOR_OPEN, VIN, documented, documented_pids
from kernel_can import CanClient
from running import COOL, FAN_HIGH, PATIENCE_S, Process, Running, wait_until

DRIVING = (COOL, "6E2#0370", "6E8#07D0", "6E9#0352")  # 90 degC, 88 km/h, 2000 rpm, air 35 degC


@pytest.fixture
def car():
    """The rest of the car, beside a running node."""
    with CanClient() as client, Running("run", "vcan0", "--profile", "gm-3relay", *HASTY,
                                        "--set", f"vin={VIN}"):
        client.send(*DRIVING, "7DF#0104")  # the clear is for the codes of inputs not yet heard
        client.wait_for("7E8#0144")
        yield client


def expect(car, pattern):
    """Waits for a frame that has yet to come."""
    car.wait_for(pattern, start=len(car.lines))


@pytest.mark.parametrize("request_id, reply_id", [
    ("7E0", "7E8"), pytest.param("18DA10F1", "18DAF110", marks=pytest.mark.heavy)])
def test_can_utils_reads_provokes_clears_and_commands(car, request_id, reply_id):
    address = ("-s", request_id, "-d", reply_id, "-p", "00")
    with Process("stdbuf", "-oL", "isotprecv", "-l", *address, "-b", "2", "-m", "5",
                 "vcan0") as receiver:
        def ask(request, answered=True):
            count = len(receiver.out.lines)
            subprocess.run(["isotpsend", *address, "vcan0"], input=request, text=True, check=True)
            return answered and receiver.out.wait_for(r".*\S", start=count)[0]

        wait_until(lambda: ask("3E 00", answered=False) or receiver.out.lines)
        ask("22 F1 86")
        receiver.out.wait_for("62 F1 86 01")

        assert ask("01 05 0C 0D") == "41 05 82 0C 1F 40 0D 58"
        assert bytes.fromhex(ask("09 02")) == b"\x49\x02\x01" + VIN.encode()
        assert ask("22" + " 01 00" * 20) == "62" + " 01 00 05 14" * 20

        car.send(SENSOR_OPEN)
        expect(car, FAN_HIGH)
        assert ask("03") == "43 01 01 18"
        assert ask("02 02 00 05 00 0D 00") == "42 02 00 01 18 05 00 00 0D 00 58"

        car.send(COOL)
        assert ask("04") == "44"
        assert ask("03") == "43 00"

        assert ask("10 03") == "50 03 00 32 01 F4"
        assert ask("2F 02 00 03 01") == "6F 02 00 03 01"
        expect(car, "6C0#01013232")  # low: relay 1, both fans at 50 %


def scapy_socket(layer):
    return ISOTPNativeSocket("vcan0", tx_id=0x7E0, rx_id=0x7E8, basecls=layer, padding=True)


def test_scapy_obd_reads_provokes_and_clears(car):
    with scapy_socket(obd.OBD) as socket:
        def ask(request):
            return socket.sr1(obd.OBD() / request, timeout=PATIENCE_S, verbose=False)

        live = ask(obd.OBD_S01(pid=[0x05, 0x0C, 0x0D, 0x0F]))
        assert [record.data for record in live.data_records] == [90, 2000, 88, 35]
        [record] = ask(obd.OBD_S09(iid=[2])).data_records
        assert record.vehicle_identification_numbers == [VIN.encode()]

        car.send(SENSOR_OPEN)
        [status] = ask(obd.OBD_S01(pid=[1])).data_records
        assert (status.mil, status.dtc_count) == (1, 1)
        [code] = ask(obd.OBD_S03()).dtcs
        assert code.sprintf("%location% %code1%%code2%%code3%%code4%").replace("0x", "") \
            == "Powertrain 0118"
        frozen = ask(obd.OBD_S02(requests=[obd.OBD_S02_Record(pid=pid) for pid in (2, 5, 12)]))
        cause, coolant, engine = frozen.data_records
        assert (bytes(cause.dtc), coolant.data, engine.data) == (bytes(code), -40, 2000)

        car.send(COOL)
        assert ask(obd.OBD_S04()).service == 0x44
        assert ask(obd.OBD_S03()).count == 0


def test_scapy_uds_reads_provokes_clears_and_commands(car):
    with scapy_socket(uds.UDS) as socket:
        def ask(request):
            return socket.sr1(uds.UDS() / request, timeout=PATIENCE_S, verbose=False)

        stored = uds.UDS_RDTCI(reportType="reportDTCByStatusMask", DTCStatusMask=0x0C)
        # As bytes, since scapy's versions split a DTC and what follows a DID differently.
        freeze_frame = uds.UDS_RDTCI(bytes.fromhex("04 011800 01"))
        fan_low = uds.UDS_IOCBI(bytes.fromhex("0200 03 01"))

        assert ask(uds.UDS_RDBI(identifiers=[0xF190])).load == VIN.encode()
        assert ask(uds.UDS_RDBI(identifiers=[0x0100])).load == (1300).to_bytes(2, "big")

        car.send(SENSOR_OPEN)
        assert bytes(ask(stored))[3:] == bytes.fromhex("011800 AF")
        assert bytes(ask(freeze_frame)).startswith(
            bytes.fromhex("59 04 011800 AF 01 06 0100 0000 0102 0370"))

        car.send(COOL)
        assert ask(uds.UDS_CDTCI(b"\xff\xff\xff")).service == 0x54
        assert bytes(ask(stored))[3:] == b""

        assert ask(fan_low).negativeResponseCode == 0x7F  # not in this session
        assert ask(uds.UDS_DSC(diagnosticSessionType="extendedDiagnosticSession")).service == 0x50
        assert bytes(ask(fan_low)) == bytes.fromhex("6F 0200 03 01")
        expect(car, "6C0#01013232")


class FreezeFrameEnumerator(scanner.OBD_S02_Enumerator):
    """scapy 2.5 holds the PID of this request in a list, and so can match no reply to it. Reading
    the request back from its bytes fixes that, and changes nothing on the wire."""

    def _get_initial_requests(self, **options):
        return (obd.OBD(bytes(request)) for request in super()._get_initial_requests(**options))


def test_scapys_obd_scanner_finds_exactly_what_the_docs_list(car):
    car.send(SENSOR_OPEN)
    expect(car, FAN_HIGH)
    with scapy_socket(obd.OBD) as socket:
        cases = [FreezeFrameEnumerator if case is scanner.OBD_S02_Enumerator else case
                 for case in scanner.OBD_Scanner(socket).default_test_case_clss]
        # Five requests meet silence, and each costs this whole timeout.
        scan = scanner.OBD_Scanner(socket, test_cases=cases, timeout=2,
                                   exit_if_no_answer_received=True)
        scan.scan()
    found = {bytes(result.req)[:2] for enumerator in scan.enumerators
             for result in enumerator.results_with_positive_response}
    modes = {int(row[0], 16) for row in documented("Modes")} - {0x04}  # a scan does not clear
    assert found == ({bytes([mode, pid]) for mode in modes for pid in documented_pids(mode)}
                     | {bytes([mode]) for mode in modes if not documented_pids(mode)})


def test_the_gap_that_a_tester_asks_for_holds_on_the_wire(car):
    car.send("7DF#020902")
    car.wait_for("7E8#1014")
    car.send("7E0#300080")
    car.wait_for("7E8#22")
    times = {line[:6]: time for line, time in zip(car.lines, car.times)}
    assert times["7E8#22"] - times["7E8#21"] >= 0.127


def test_a_can_fd_tester_reads_the_vin(car):
    address = ("-s", "7E0", "-d", "7E8", "-L", "72:64:0")
    with Process("stdbuf", "-oL", "isotprecv", "-l", *address, "vcan0") as receiver:
        def ask():
            subprocess.run(["isotpsend", *address, "vcan0"], input="22 F1 90" + " 00 00" * 40,
                           text=True, check=True)
            return receiver.out.lines

        assert bytes.fromhex(wait_until(ask)[0]) == b"\x62\xf1\x90" + VIN.encode()
