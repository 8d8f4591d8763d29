// Turns the changes to MutableScopes into text edits.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/rewrite/copy_field.h"
#include "core/rewrite/edit_set.h"
#include "core/rewrite/mutable_scope.h"

namespace graphdef {

class ScopeWriter {
 public:
  explicit ScopeWriter(EditSet& edits) : edits_(edits) {}

  // Call it once for each scope. It may add nodes, to give a return the one value that it can have.
  void Write(MutableScope& scope);
  // Returns all edits of the EditSet together with the new nodes, sorted by position.
  std::vector<TextEdit> Finish();

 private:
  // Where new nodes go, and how their neighbour is laid out.
  struct Place {
    Offset offset = 0;
    std::string indent;
    bool one_line = false;
  };

  void WriteReturns(MutableScope& scope);
  Place PlaceBeside(const Scope& scope, const Node* neighbour, bool above) const;
  void Insert(const std::vector<const MutableNode*>& nodes, const Place& place);
  std::string CopyText(const MutableNode& node, std::string_view field, Destination destination);

  static bool IsChanged(const MutableNode& node);
  static std::string FieldsOfNew(const MutableNode& node);
  static void EditNode(const MutableNode& node, const NodeSyntax& syntax, EditSet& edits);
  static void EditInputs(const MutableNode& node, const NodeSyntax& syntax, EditSet& edits);
  static void EditColocations(const MutableNode& node, const NodeSyntax& syntax, EditSet& edits);
  static std::string DebugInfoFields(const MutableNode& node, Field written);

  EditSet& edits_;
  std::vector<TextEdit> insertions_;
  std::map<const Document*, EditSet> copy_edits_;  // For each file that nodes are copied from.
};

}  // namespace graphdef
