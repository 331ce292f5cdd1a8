/* The ways in which a message that we send can misbehave, by name. */
#pragma once

#include "base/problem.h"
#include "core/com/tx_scheduler.h"

/* By enum tx_fault: "ok", "silent", "bad-checksum", "stuck-counter", "short", "late", "drop". */
extern const char *const tx_fault_words[TX_FAULT_COUNT];

/* The place of the message in the table, the node's before the restbus's; MESSAGES_MAX if there is
 * none. */
size_t table_message_named(const struct message_table *table, const char *name);

/* A checksum cannot be bad, nor a counter stuck, in a message that has none. */
bool message_can_have(const struct com_message *message, enum tx_fault fault);

/* One of those words, "late TIME" or "drop N". */
bool parse_message_fault(const struct com_message *message, const char *text,
                         struct misbehaviour *fault, struct problem *problem);

/* Lets its messages be late. Closing warns if frames found no room. */
void tx_open_delay_line(struct tx_scheduler *tx);
void tx_close_delay_line(struct tx_scheduler *tx);
void warn_of_full_delay_line(const struct tx_scheduler *tx);
