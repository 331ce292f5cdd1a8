#include "setup/node_fault.h"

#include "base/names.h"
#include "setup/map/message_fault.h"
#include "setup/profile/faults.h"

#define ECU_NAME "ECU"
#define UNPOWERED "unpowered"

static bool fail_unknown(const struct node_setup *node, const char *name, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    nearest_offer(&nearest, ECU_NAME);
    for (size_t i = 0; i < node->table.message_count; i++) {
        nearest_offer(&nearest, node->table.messages[i].name);
    }
    return *nearest_hint(&nearest) != '\0' &&
           fail(problem, "there is no part or message \"%s\"%s", name, nearest_hint(&nearest));
}

bool parse_node_fault(const struct node_setup *node, const char *name, const char *how,
                      struct fault *fault, struct problem *problem)
{
    size_t message = table_message_named(&node->table, name);
    bool repairs = names_match(how, "ok");
    uint8_t part;

    if (find_part(&node->profile, name, &part, problem)) {
        return parse_fault(&node->profile, name, how, fault, problem);
    }
    if (message != MESSAGES_MAX) {
        *fault = (struct fault){.target = TARGET_MESSAGE, .message = (uint16_t)message};
        return repairs || parse_message_fault(&node->table.messages[message], how,
                                              &fault->misbehaviour, problem);
    }
    if (!names_match(name, ECU_NAME)) {
        return fail_unknown(node, name, problem);
    }
    *fault = (struct fault){.target = TARGET_ECU, .kind = repairs ? FAULT_NONE : FAULT_OPEN};
    return repairs || names_match(how, UNPOWERED) ||
           fail(problem, "\"%s\" is no fault of the ECU; it can be " UNPOWERED " or ok", how);
}

const char *fault_target_name(const struct node_setup *node, const struct fault *fault)
{
    if (fault->target == TARGET_PART) {
        return node->profile.circuit.parts[fault->part].name;
    }
    return fault->target == TARGET_MESSAGE ? node->table.messages[fault->message].name : ECU_NAME;
}

const char *node_fault_word(const struct node_setup *node, const struct fault *fault)
{
    if (fault->target == TARGET_PART) {
        return fault_word(node->profile.circuit.parts[fault->part].kind, fault->kind);
    }
    if (fault->misbehaviour.kind != TX_HEALTHY) {
        return tx_fault_words[fault->misbehaviour.kind];
    }
    return fault->kind != FAULT_NONE ? UNPOWERED : "ok";
}
