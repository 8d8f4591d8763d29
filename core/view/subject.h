// Chooses the graph, function or node to draw.
#pragma once

#include "core/graph/model.h"
#include "core/text/span.h"

namespace graphdef {

struct Subject {
  const Scope* scope = nullptr;  // null if the file holds no graph
  const Node* node = nullptr;
};

// Returns the main graph, or its first function if the graph has functions but no nodes.
Subject DefaultSubject(const Model& model);

// Returns the node at `offset`, or else the enclosing graph or function, or else DefaultSubject.
Subject SubjectAt(const Model& model, Offset offset);

}  // namespace graphdef
