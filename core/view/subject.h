// Choosing what to draw.
#pragma once

#include "core/graph/model.h"
#include "core/text/span.h"

namespace graphdef {

struct Subject {
  const Scope* scope = nullptr;  // null if the file holds no graph
  const Node* node = nullptr;
};

// The main graph's own nodes or, in a file that has only functions, the first one's.
Subject DefaultSubject(const Model& model);

// The node under the cursor, else the graph or function around it, else the default.
Subject SubjectAt(const Model& model, Offset offset);

}  // namespace graphdef
