/* Logs that are lines of text, in any of the line formats. */
#pragma once

#include "formats/log/common/reading.h"

extern const struct log_format text_format;
