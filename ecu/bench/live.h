/* Our node, or the place for a program, on a bench that runs until it is stopped, with its
 * recording and fault-memory file. */
#pragma once

#include "bench/bench.h"
#include "bench/recorder.h"
#include "formats/nvm/nvm.h"

struct live_request {
    struct port_request port; /* its setup and its texts must outlive the run */
    struct node_launch launch;
    bool without_node;       /* the caller seats a program in its place */
    const char *record_path; /* may be NULL */
    const char *nvm_path;    /* may be NULL; its memory takes the place of the launch's */
};

struct live {
    struct bench bench;
    struct async_writer *timeline; /* for the caller's lines: it cannot stall the node */

    struct live_request request;
    struct setup setup; /* the request's, with the launch's faults and rows for the file's codes */
    struct port port;
    struct node node;
    void *node_storage;
    struct nvm *nvm;
    struct fault_memory launch_memory;
    struct recorder recorder;
    int64_t end_us;
};

/* Opens the bus and the fault memory, and starts the node. Returns NULL after a problem. */
struct live *live_open(const struct live_request *request, struct problem *problem);

/* Opens the recording, starts the clock, and prints "ready on BUS" if there is one. */
bool live_begin(struct live *live, struct problem *problem);

/* `until_us` may be NEVER_US. Returns false once the run is over: by SIGINT, SIGTERM, a halt, or
 * the end of a pipe or of the car's script. */
bool live_run_until(struct live *live, int64_t until_us);

/* Frees it. Returns false if the bus or the disk failed on the way. */
bool live_close(struct live *live, struct problem *problem);
