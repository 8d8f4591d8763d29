// The places outside nodes that name a node: a function's returns and a meta graph's endpoints.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/text/span.h"

namespace graphdef {

// One `ret` or `control_ret` entry. Spans are of string literals, or of the field's name where
// the entry lacks that part.
struct Return {
  const Block* block = nullptr;
  bool is_control = false;
  bool superseded = false;  // a later entry has the same key
  std::string key;
  std::string value;
  Span key_span;
  Span value_span;
};
std::vector<Return> ReturnsOf(const Function& function);  // in file order

struct Endpoint {
  enum Place : uint8_t {
    kSignatureInput,
    kSignatureOutput,
    kCollection,
    kVariable,  // inside a serialized VariableDef; `span` is the whole serialized entry
    kSaver,
    kAsset,
  };

  Place place = kCollection;
  const Block* block = nullptr;
  std::string owner;  // the key of the signature or collection
  std::string key;    // the signature's key for the tensor, or the name of the field
  std::string text;   // `node` or `node:index`
  Span span;          // of the string literal
};
std::vector<Endpoint> EndpointsOf(const Model& model, const MetaGraph& meta_graph);
std::vector<Endpoint> EndpointsOf(const Model& model, const Block& block);

}  // namespace graphdef
