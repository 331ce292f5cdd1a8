/* Makes the rows of an output signal whose section has translate lines. */
#pragma once

#include "setup/map/output_writer.h"

/* Every value of the source must be translated. */
bool bind_translated(const struct output_writer *writer, const struct output_source *source);

/* Of several reasons at once, the first that is listed is sent. */
bool bind_reasons(const struct output_writer *writer);
