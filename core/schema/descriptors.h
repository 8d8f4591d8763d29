// Protobuf descriptors of TensorFlow's messages. The parser's tables are made from them, and tests
// use them to compare this project's readers with protobuf's.
#pragma once

#include <memory>

namespace google::protobuf {
class DescriptorPool;
}

namespace graphdef {

std::unique_ptr<google::protobuf::DescriptorPool> BuildDescriptors();

// Returns a shared pool that is built on first use and never freed.
const google::protobuf::DescriptorPool& TensorFlowDescriptors();

}  // namespace graphdef
