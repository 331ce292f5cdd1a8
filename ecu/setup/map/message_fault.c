#include "setup/map/message_fault.h"

#include "base/names.h"

const char *const tx_fault_words[TX_FAULT_COUNT] = {
    [TX_HEALTHY] = "ok",
    [TX_SILENT] = "silent",
    [TX_BAD_CHECKSUM] = "bad-checksum",
    [TX_STUCK_COUNTER] = "stuck-counter",
    [TX_SHORT] = "short",
};

size_t table_message_named(const struct message_table *table, const char *name)
{
    for (size_t i = 0; i < table->message_count; i++) {
        if (names_match(name, table->messages[i].name)) {
            return i;
        }
    }
    return MESSAGES_MAX;
}

bool message_can_have(const struct com_message *message, enum tx_fault fault)
{
    return (fault != TX_BAD_CHECKSUM || message->protection->scheme != NULL) &&
           (fault != TX_STUCK_COUNTER || message->protection->counter.length_bits > 0);
}

bool parse_message_fault(const struct com_message *message, const char *word, enum tx_fault *fault,
                         struct problem *problem)
{
    for (*fault = 0; *fault < TX_FAULT_COUNT; ++*fault) {
        if (names_match(word, tx_fault_words[*fault])) {
            const char *key = *fault == TX_BAD_CHECKSUM ? "checksum" : "counter";

            return message_can_have(message, *fault) ||
                   fail(problem, "%s has no %s; name it in a map: [%s] %s = SIGNAL", message->name,
                        key, message->name, key);
        }
    }
    return fail(problem,
                "a message cannot be \"%s\"; write silent, bad-checksum, stuck-counter or short",
                word);
}
