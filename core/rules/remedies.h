// The remedies that several rules share, and the choice of a finding's remedy.
#pragma once

#include "core/rules/finding.h"
#include "core/rules/options.h"

namespace graphdef {
namespace remedies {

// For a finding whose message already says what to do.
inline constexpr Remedy kInMessage;

// The server has a code action for this remedy, which writes the setting.
inline constexpr Remedy kExternal{
    .help =
        "if this graph is a fragment, name the inputs that another graph defines with --external"};

inline constexpr Remedy kFixRefOps{
    .help = "freezing left ops that need a variable; `graphdef-ls edit fix-ref-ops` replaces them",
    .action = "Fix the ref ops of this frozen graph (results may change)",
    .refactor = "fix-ref-ops"};

inline constexpr Remedy kStripDevices{
    .help = "`graphdef-ls edit strip --devices` removes every device, so that TensorFlow chooses",
    .action = "Remove every node's device",
    .refactor = "strip",
    .choice = "devices"};

inline constexpr Remedy kStripColocations{
    .help = "`graphdef-ls edit strip --colocations` removes every `_class` attr",
    .action = "Remove every colocation",
    .refactor = "strip",
    .choice = "colocations"};

inline constexpr Remedy kStripOutputShapes{
    .help =
        "`_output_shapes` goes stale when a graph is edited; `graphdef-ls edit strip "
        "--output-shapes` removes it, and TensorFlow infers the shapes again",
    .action = "Remove every _output_shapes attr",
    .refactor = "strip",
    .choice = "output-shapes"};

}  // namespace remedies

// Returns the remedy to show with `finding`, or null if it has none.
const Remedy* RemedyOf(const Finding& finding, const Options& options);

}  // namespace graphdef
