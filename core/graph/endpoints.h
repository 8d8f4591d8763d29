// Reads the endpoints of a meta graph: the names of nodes and tensors in its signatures,
// collections, saver and assets.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/text/span.h"

namespace graphdef {

struct Endpoint {
  enum Place : uint8_t {
    kSignatureInput,
    kSignatureOutput,
    kCollection,
    kVariable,  // the name is in a serialized message, such as a VariableDef, and `span` covers all
                // of it
    kSaver,
    kAsset,
  };

  Place place = kCollection;
  const Block* block = nullptr;
  std::string owner;  // the key of the signature or collection that contains the endpoint
  std::string key;    // in a signature, the key of the input or output; elsewhere, the field's name
  std::string text;   // `node` or `node:index`
  Span span;          // covers the string literal
};

std::vector<Endpoint> EndpointsOf(const Model& model, const MetaGraph& meta_graph);
// Returns the endpoints in one field of a meta graph, and nothing for any other block.
std::vector<Endpoint> EndpointsOf(const Model& model, const Block& block);

}  // namespace graphdef
