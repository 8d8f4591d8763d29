// Turns the errors that shape inference found into findings.
#pragma once

#include "core/rules/context.h"

namespace graphdef::rules {

// Reports the errors whose ShapeFault::by_kernel equals `by_kernel`. Call it from check_shapes.
void ReportShapeFaults(bool by_kernel, RuleContext& context);

}  // namespace graphdef::rules
