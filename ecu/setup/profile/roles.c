#include "setup/profile/roles.h"

struct role role_at(size_t index)
{
    if (index >= output_count) {
        index -= output_count;
        return (struct role){driver_infos[index].role, PART_DRIVER,
                             offsetof(struct profile, drivers) + index};
    }
    const struct output_info *info = &output_infos[index];
    enum part_kind kind = info->role == SHOWS_MOTOR ? PART_MOTOR : PART_KIND_COUNT;

    return (struct role){info->label, info->role == SHOWS_RELAY ? PART_COIL : kind,
                         offsetof(struct profile, output_parts) + index};
}
