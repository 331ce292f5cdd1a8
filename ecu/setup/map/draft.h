/* Writes the sections of a map from what a log has shown. A comment says what each line rests on.
 */
#pragma once

#include <stdio.h>

#include "setup/map/evidence.h"

/* One line that a map ignores, whatever the text holds. */
void print_map_comment(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

void draft_input_section(FILE *stream, const struct input_info *info,
                         const struct candidate *candidate);

/* Nothing, unless the message has a counter or a checksum. */
void draft_message_section(FILE *stream, const struct frame_sample *sample);

/* The same with no heading. */
void draft_protection(FILE *stream, const struct frame_sample *sample);
