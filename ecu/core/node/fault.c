#include "core/node/fault.h"

bool same_target(const struct fault *one, const struct fault *other)
{
    return one->target == other->target && one->part == other->part &&
           one->message == other->message;
}
