/* What every libFuzzer target shares. scripts/fuzz builds, seeds and runs them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/encoding.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as the text loader would give it, or NULL. The caller frees it. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    struct problem problem;

    tell_user_nothing();
    return decode_text((const char *)data, size, &problem);
}
