/* The node on the real clock, in a libev loop, with its bus, timeline, recording and fault-memory
 * file. Other watchers may share the loop. Times are the node's: zero when live_run begins. */
#pragma once

#include <ev.h>
#include <stdio.h>

#include "setup/setup.h"

/* Another node inside the process, such as the simulated car. It reads the node by observing it. */
struct live_peer {
    void *context;
    /* When it next has work, or NEVER_US. It is asked anew after every event in the loop. */
    int64_t (*deadline_us)(void *context);
    /* Does that work, with the node already at that time. It may call live_inject and live_stop. */
    void (*step)(void *context, int64_t time_us);
};

struct live_request {
    const struct setup *setup; /* must outlive it, as must the texts */
    const char *bus;           /* NULL for none */
    double speed;              /* of the node's time, where there is no bus; 0 means 1 */
    const char *record_path;   /* may be NULL */
    const char *nvm_path;      /* may be NULL */
    bool listen_only;
    bool json; /* the form of the timeline */
};

struct live;

/* Opens the bus and the fault memory, and starts the node. Returns NULL after a problem. */
struct live *live_open(const struct live_request *request, struct problem *problem);
void live_free(struct live *live);

/* Prints "ready on BUS" if there is one, and runs until live_stop, SIGINT, SIGTERM, or the end of
 * a pipe. `peer` may be NULL. Returns false if the bus or the disk failed on the way. Call it once.
 */
bool live_run(struct live *live, const struct live_peer *peer, struct problem *problem);
void live_stop(struct live *live);

struct ev_loop *live_loop(struct live *live);
struct node *live_node(struct live *live);

/* Where the timeline goes, for lines of the caller's own, while live_run runs. */
FILE *live_timeline_stream(struct live *live);

/* For another watcher, before it reads or changes the node or the peer: brings both up to the
 * present, and returns it. The frames and deadlines that follow from a change are seen to. */
int64_t live_catch_up(struct live *live);

/* A cyclic frame from the peer, at the node's present time: recorded, sent on the bus, received. */
void live_inject(struct live *live, const struct frame *frame);
