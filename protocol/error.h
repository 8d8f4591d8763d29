// JSON-RPC errors. A handler throws one to refuse a request.
#pragma once

#include <stdexcept>
#include <string>

namespace graphdef {

enum class ErrorCode : int {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kInternalError = -32603,
  kServerNotInitialized = -32002,
  kRequestCancelled = -32800,
  kContentModified = -32801,
  kRequestFailed = -32803,
};

struct RpcError : std::runtime_error {
  RpcError(ErrorCode error_code, const std::string& message, const char* data_flag = nullptr)
      : std::runtime_error(message), code(error_code), flag(data_flag) {}

  ErrorCode code;
  const char* flag;  // If set, this literal names a member of the error's `data`, which is true.
};

}  // namespace graphdef
