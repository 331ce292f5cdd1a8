#include "formats/log/binary/pcap_library.h"

#include <dlfcn.h>

bool load_pcap_library(struct pcap_library *library, struct problem *problem)
{
    void *handle = dlopen("libpcap.so.0.8", RTLD_LAZY); /* Debian's name for it */

    handle = handle != NULL ? handle : dlopen("libpcap.so.1", RTLD_LAZY);
    if (handle == NULL) {
        return fail_outside(problem, "a capture needs libpcap (%s); install libpcap0.8", dlerror());
    }
    *library = (struct pcap_library){
        .fopen_offline = dlsym(handle, "pcap_fopen_offline"),
        .datalink = dlsym(handle, "pcap_datalink"),
        .is_swapped = dlsym(handle, "pcap_is_swapped"),
        .dispatch = dlsym(handle, "pcap_dispatch"),
        .geterr = dlsym(handle, "pcap_geterr"),
        .close = dlsym(handle, "pcap_close"),
    };
    return true;
}
