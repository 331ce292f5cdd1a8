#include "formats/log/text/foreign.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "formats/log/text/scan.h"

#define WITH_PYTHON_CAN "; convert it with python-can: python3 -m can.logconvert FILE"
#define WITH_SAVVYCAN "; open it in SavvyCAN and save it as \"GVRET Logs (*.csv)\""
#define UNPACK(kind, command) "it is packed with " kind "; unpack it: " command " | fanecu ... -"
#define UNTIMED                                                                                    \
    "it has no timestamps; record it again with \"candump -l\", or make up a frame a "             \
    "millisecond:\n  "
#define HEX "[0-9A-Fa-f]"

const char formats_read[] =
    "the logs that can be read are candump's, Vector ASC and BLF, MF4, pcap, PEAK TRC, BUSMASTER, "
    "CanKing, CANHacker, and SavvyCAN's and python-can's CSV; those two convert most others";

struct sign {
    const char *pattern;
    const char *advice;
};

static const struct sign first_bytes[] = {
    {"SQLite f", "it is an SQLite database" WITH_PYTHON_CAN ".db out.log"},
    {"PK\x03\x04", "it is a zip archive or a workbook; unpack it (unzip -p FILE | fanecu ... -), "
                   "or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "it is a workbook or another Office file; save it as CSV"},
    {"MLVLG", "it is a binary log of TunerStudio (MLG); open it in MegaLogViewer, and save it as "
              "MSL or CSV"},
    {"\xFD\x37zXZ", UNPACK("xz", "xz -dc FILE")},
    {"BZh", UNPACK("bzip2", "bzip2 -dc FILE")},
    {"\x28\xB5\x2F\xFD", UNPACK("zstd", "zstd -dc FILE")},
    {"7z\xBC\xAF", UNPACK("7-Zip", "7z x -so FILE")},
    {"\x1F\x8B", UNPACK("gzip twice", "gzip -dc FILE")},
};

/* Its channels are listed one a line, and its temperatures are tenths of a kelvin. */
static const struct sign haltech = {
    "%DataLog%",
    "it is a Haltech log, which fanecu does not read; this makes a table of its coolant:\n  "
    "awk -F, '/^Channel :/ {n++} /^Channel : Coolant Temp/ && !c {c = n + 1; "
    "print \"Time,CoolantTemp (K)\"} /^[0-9]+:/ && c && $c + 0 > 0 {print $1 \",\" $c / 10}' FILE "
    "> out.csv"};

/* Shell patterns, for a line without its indent. The surest come first. */
static const struct sign lines[] = {
    {"*Kvaser Memorator*", "it is a Kvaser text log" WITH_SAVVYCAN},
    {"[0-9]*.[0-9]* *[RT][12][19] " HEX "*", "it is a CRTD log" WITH_SAVVYCAN},
    {"BO_ [0-9]*", "it is a DBC file, not a log; give it with --dbc"},
    {"<0x" HEX "*> \\[[0-8]]*",
     UNTIMED "awk '/^<0x/ {gsub(/<0x|>/, \"\"); printf \"(%.3f) can0 %s\\n\", NR / 1000, $0}' "
             "FILE > out.log"},
    {"[!(]* " HEX HEX HEX "* \\[[0-9]*]*",
     UNTIMED "awk '{printf \"(%.3f) %s\\n\", NR / 1000, $0}' FILE > out.log"},
    {"[!(]* " HEX HEX HEX "*#*",
     UNTIMED "awk '{printf \"(%.3f) %s %s\\n\", NR / 1000, $(NF - 1), $NF}' FILE > out.log"},
    {HEX HEX HEX "*#*",
     UNTIMED "awk '{printf \"(%.3f) can0 %s\\n\", NR / 1000, $0}' FILE > out.log"},
    {"*[,;]*[,;]*[,;]*",
     "a table of values needs headings with rows below them. CSV of frames is read with "
     "python-can's columns, or with SavvyCAN's: "
     "\"Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\" (microseconds, hex); give "
     "yours those columns, or load it in SavvyCAN and save it as \"GVRET Logs (*.csv)\""},
};

const char *foreign_by_first_bytes(const char *bytes, size_t size)
{
    if (size >= strlen(haltech.pattern) &&
        memcmp(bytes, haltech.pattern, strlen(haltech.pattern)) == 0) {
        return haltech.advice;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(first_bytes); i++) {
        size_t length = strlen(first_bytes[i].pattern);

        if (size < length || memcmp(bytes, first_bytes[i].pattern, length) != 0) {
            continue;
        }
        /* A title may start with the same letters, but no binary file goes on as text. */
        for (size_t at = 0; at < size && at < 256; at++) {
            if (ends_word(bytes[at]) && bytes[at] != ' ' && !is_blank(bytes[at])) {
                return first_bytes[i].advice;
            }
        }
    }
    return NULL;
}

const char *foreign_by_line(const char *line, const char *so_far)
{
    char start[128]; /* no more, because patterns are slow on long lines */

    snprintf(start, sizeof start, "%s", skip_blanks(line));
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (lines[i].advice == so_far || fnmatch(lines[i].pattern, start, 0) == 0) {
            return lines[i].advice;
        }
    }
    return NULL;
}
