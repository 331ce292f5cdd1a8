#include "setup/profile/roles.h"

struct role role_at(size_t index)
{
    static const char *const fans[FAN_COUNT] = {"Fan1", "Fan2"};
    static const char *const drivers[DRIVER_COUNT] = {"Driver1", "Driver2"};

    if (index < RELAY_COUNT) {
        return (struct role){output_names[OUTPUT_RELAY1 + index], PART_COIL,
                             offsetof(struct profile, relays) + index};
    }
    index -= RELAY_COUNT;
    if (index < FAN_COUNT) {
        return (struct role){fans[index], PART_MOTOR, offsetof(struct profile, fans) + index};
    }
    index -= FAN_COUNT;
    return (struct role){drivers[index], PART_DRIVER, offsetof(struct profile, drivers) + index};
}
