/* Writes the sections of a map from what a log has shown. A comment says what each line rests on.
 */
#pragma once

#include <stdio.h>

#include "setup/map/evidence.h"

/* One line that a map ignores, whatever the text holds. */
void print_map_comment(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

/* These write nothing if the log bears out no signal. The second is a line of [map]. */
void draft_input_section(FILE *stream, const struct dbc_set *dbcs,
                         const struct log_evidence *evidence, enum input input);
void draft_compare(FILE *stream, const struct dbc_set *dbcs, const struct log_evidence *evidence);

/* "90 to 93 degC", in the signal's own unit; or "". The caller frees it. */
char *candidate_values(const struct candidate *candidate);

void draft_message_heading(FILE *stream, const struct dbc_set *dbcs,
                           const struct dbc_message *message);

/* Nothing, unless the message has a counter or a checksum. */
void draft_message_section(FILE *stream, const struct dbc_set *dbcs,
                           const struct frame_sample *sample);

/* The same with no heading. */
void draft_protection(FILE *stream, const struct frame_sample *sample);
