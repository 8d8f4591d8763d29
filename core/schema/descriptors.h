// TensorFlow's message types as protobuf descriptors, for binary files and as a test oracle.
#pragma once

namespace google::protobuf {
class DescriptorPool;
}

namespace graphdef {

const google::protobuf::DescriptorPool& TensorFlowDescriptors();

}  // namespace graphdef
