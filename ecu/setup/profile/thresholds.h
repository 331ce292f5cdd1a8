/* Reads a switch: [fresh] INPUT > NUMBER [for TIME] [until <= NUMBER [for TIME]]. */
#pragma once

#include "setup/profile/profile_reader.h"

bool read_switch(struct profile_reader *reader, char *text, struct threshold_switch *parsed);

/* INPUT > NUMBER, and no more. */
bool read_threshold(struct profile_reader *reader, char *text, enum input *input,
                    struct comparison *comparison);
