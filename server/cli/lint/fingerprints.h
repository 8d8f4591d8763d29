// The fingerprints by which a code scanning service recognises a finding from one run to the next.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/document/document.h"
#include "core/rules/finding.h"

namespace graphdef::lint {

// Both members have the form HASH:N, where N counts the occurrences of HASH in the file from 1.
struct Fingerprint {
  // Covers the rule, the function, the node and the message, but no position.
  std::string logical;
  // GitHub tells the findings of one rule apart by this alone. It is the hash of the line that
  // GitHub's upload action computes, because the action warns of any other value. It equals
  // `logical` in a binary file, and for a rule's further findings on one line.
  std::string line;
};

using Fingerprints = std::unordered_map<const Finding*, Fingerprint>;

// `findings` must be sorted by position.
Fingerprints FingerprintsOf(const std::vector<Finding>& findings, const Document& document,
                            bool binary);

}  // namespace graphdef::lint
