/* Frames as can-utils writes them, for cansend and in "candump -l" files:
 *
 *   123#DEADBEEF   1F334455#11.22.33   123#R   123#R4   123##1AABB   20000040#0000000000000000
 *
 * An ID has three digits, or eight for a 29-bit one or an error frame. "##" and a digit of flags
 * mark CAN FD. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "base/problem.h"
#include "formats/log/common/entry.h"

enum {
    CANDUMP_LINE_BYTES = 256, /* holds any line that candump_format_line writes */
};

/* "123#DEADBEEF". Spaces around it and a line end are fine, here and below. */
bool candump_parse_frame(const char *text, struct frame *frame, struct problem *problem);

/* "(1700000000.250000) can0 123#DEADBEEF" */
bool candump_parse_line(const char *text, struct log_entry *entry, struct problem *problem);

/* Writes such a line, with its line feed and a NUL, and returns its length. */
size_t candump_format_line(char line[CANDUMP_LINE_BYTES], int64_t time_us, const char *iface,
                           const struct frame *frame);
void candump_write(FILE *stream, int64_t time_us, const char *iface, const struct frame *frame);

/* With its CAN FD flags, and on can0 if it names no interface. */
void candump_write_entry(FILE *stream, const struct log_entry *entry);

/* For the reader, which cannot afford to word a problem: these return the flaw, or NULL. The frame
 * is the rest of a line, from its ID. */
const char *candump_scan_frame(const char *text, struct frame *frame);
const char *candump_scan_line(const char *text, struct log_entry *entry);
