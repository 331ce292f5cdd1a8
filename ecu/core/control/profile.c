#include "core/control/profile.h"

bool can_command(const struct profile *profile, enum fan_level level)
{
    return (profile->commanded_levels >> level & 1) != 0;
}

bool shows_part(const struct profile *profile, size_t output, enum output_role role)
{
    return output_infos[output].role == role && profile->output_parts[output] != NO_PART;
}
