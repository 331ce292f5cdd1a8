/* libpcap, loaded when the first capture is read. Linked in, it would bring D-Bus and systemd's
 * libraries along, and cost every command a millisecond and a megabyte. */
#pragma once

#include <pcap/pcap.h>

#include "base/problem.h"

struct pcap_library {
    __typeof__(pcap_fopen_offline) *fopen_offline;
    __typeof__(pcap_datalink) *datalink;
    __typeof__(pcap_is_swapped) *is_swapped;
    __typeof__(pcap_dispatch) *dispatch;
    __typeof__(pcap_geterr) *geterr;
    __typeof__(pcap_close) *close;
};

bool load_pcap_library(struct pcap_library *library, struct problem *problem);
