/* Programs write one another's formats, with stamps of another unit or kind. The usual reading is
 * kept if it gives a plausible drive. If it does not, the one that does is taken. */
#pragma once

#include "formats/log/common/reading.h"
#include "formats/log/text/lines.h"

/* Before any line is read. It fills in what the request left open, and tells the user. Fails if
 * several readings fit, or none. */
bool settle_clock_reading(struct log_reading *reading, struct lines *lines,
                          struct problem *problem);
