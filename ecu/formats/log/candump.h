#pragma once

#include "formats/log/text/candump.h"
