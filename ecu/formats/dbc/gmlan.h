/* The parts of a 29-bit GMLAN identifier. */
#pragma once

#include <stdint.h>

#define GMLAN_PARAMETER_MASK UINT32_C(0x03FFE000)
#define GMLAN_SOURCE_MASK UINT32_C(0x1FFF)
