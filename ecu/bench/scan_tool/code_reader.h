/* Asks a DUT for its codes, over and over, and shows them to the bench's monitor. It asks by UDS.
 * While that gets no answer it tries OBD-II and J1939 too, and keeps to the one that the DUT has.
 */
#pragma once

#include "bench/bench.h"

void code_reader_start(struct code_reader *reader, const struct node_setup *setup);

int64_t code_reader_deadline_us(const struct code_reader *reader);
void code_reader_work(struct bench *bench);

/* After the testers have had a frame of the DUT's. `heard` is NULL unless that gave a group. */
void code_reader_receive(struct bench *bench, const struct frame *frame,
                         const struct heard_group *heard);

/* Whether the reply says that the ECU has no such service at all. */
bool lacks_service(struct payload reply);

/* When the tester's exchange has ended. */
void code_reader_take_reply(struct bench *bench);
