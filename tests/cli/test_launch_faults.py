"""A replay starts with any number of faults, and one drive leaves none behind for the next."""
from harness import ROOT, fanecu

MESSAGES = range(40)
PART_COUNT = 27


def geo_parts():
    wiring = (ROOT / "ecu" / "profiles" / "geo.ini").read_text().split("[wiring]")[1]
    return [line.split("=")[0].strip() for line in wiring.splitlines()
            if "=" in line and not line.startswith(("#", ";"))]


def test_a_replay_takes_67_faults(tmp_path):
    dbc = tmp_path / "many.dbc"
    dbc.write_text("BU_: ECU\n" + "".join(
        f'BO_ {0x100 + n} M{n}: 1 ECU\n SG_ S : 0|8@1+ (1,0) [0|255] "" ECU\n' for n in MESSAGES)
        + 'BO_ 1 Engine: 1 ECU\n SG_ T : 0|8@1+ (1,0) [0|255] "degC" ECU\n')
    log = tmp_path / "hot.log"
    log.write_text("(0.0) can0 001#64\n(1.0) can0 001#64\n")
    faults = [f"{part}=open" for part in geo_parts()] + [f"M{n}=silent" for n in MESSAGES]
    assert len(faults) == PART_COUNT + len(MESSAGES)
    options = ["--profile", "geo", "--dbc", dbc, "--input", "CoolantTemp=Engine.T",
               *(f"--output=M{n}.S=FanLevel" for n in MESSAGES)]

    def ids_sent(faults):
        out = fanecu("replay", log, *options, "--out", "-", *(f"--fault={f}" for f in faults))
        return {int(line.split()[2].split("#")[0], 16) for line in out.stdout.splitlines()}

    ours = {0x100 + n for n in MESSAGES}
    assert ids_sent(faults[:-1]) & ours == {0x100 + MESSAGES[-1]}
    assert ids_sent(faults) & ours == set()


def test_a_recordings_faults_end_with_its_drive(tmp_path):
    logs = [tmp_path / "broken.log", tmp_path / "sound.log"]
    for log in logs:
        log.write_text("(5.0) can0 6E0#0640\n(6.0) can0 6E0#0640\n")
    (tmp_path / "broken.log.steps").write_text("start 5.000000\nfault Fan1 = failed\n")
    report = tmp_path / "report.html"
    fanecu("replay", *logs, "--each", "--report", report)
    assert report.read_text().count("<b>Faults</b>") == 1
