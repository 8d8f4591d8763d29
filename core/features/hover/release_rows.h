// The rows of a hover that say which releases have an op or attr, and which kernels they have.
#pragma once

#include <span>
#include <string_view>

#include "core/features/support/card.h"
#include "core/schema/target.h"

namespace graphdef {

// Both add nothing for an op that no release has. The kernels are those of the oldest target, or of
// the newest release if no target has the op.
void AddOpHistory(std::string_view op, std::span<const Target> targets, Card& card);
void AddAttrHistory(std::string_view op, std::string_view attr, std::span<const Target> targets,
                    Card& card);

}  // namespace graphdef
