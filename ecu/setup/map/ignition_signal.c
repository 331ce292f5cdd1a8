#include "setup/map/ignition_signal.h"

#include "setup/map/guess.h"
#include "setup/map/row_parts.h"

static bool can_say(const struct com_signal *row, enum ignition position)
{
    return com_signal_holds(row, position, true) && (double)position <= row->max &&
           !is_marked(row, com_signal_raw_of(row, position));
}

void take_one_as_run(const struct signal_binding *binding, struct com_signal *row)
{
    const struct ini_entry *const *given = binding->rule->given;
    const struct dbc_signal *signal = binding->place.signal;
    uint64_t one = com_signal_raw_of(row, 1);
    struct translation translations[IGNITION_START + 1];
    size_t count = 0;

    if (given[MAP_TRANSLATE] != NULL || given[MAP_SCALE] != NULL || given[MAP_OFFSET] != NULL ||
        (can_say(row, IGNITION_RUN) && guess_state(signal, one, INPUT_IGNITION) != IGNITION_RUN)) {
        return;
    }
    for (enum ignition position = IGNITION_OFF; position <= IGNITION_START; position++) {
        if (can_say(row, position)) {
            translations[count++] = (struct translation){
                com_signal_raw_of(row, position), .value = position == 1 ? IGNITION_RUN : position};
        }
    }
    row_set_translations(row, translations, count);
}
