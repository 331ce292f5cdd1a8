/* The UDS services that read and clear the fault memory. */
#pragma once

#include "core/diag/exchange.h"

enum refusal uds_clear_codes(struct exchange *exchange); /* 14 */
enum refusal uds_read_codes(struct exchange *exchange);  /* 19 */
