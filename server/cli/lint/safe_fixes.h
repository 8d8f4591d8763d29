// Moved.
#pragma once

#include "core/features/safe_fixes.h"
