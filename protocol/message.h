// JSON-RPC 2.0 messages.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "protocol/error.h"
#include "protocol/framing.h"
#include "protocol/json.h"

namespace graphdef {

// Messages nested deeper than this are rejected: copying and printing JSON are recursive, and could
// overflow the stack.
inline constexpr int kMaxJsonDepth = 100;

// NOLINTNEXTLINE(bugprone-exception-escape): only inside nlohmann's destructor.
struct Message {
  enum Kind : uint8_t { kRequest, kNotification, kResponse, kInvalid };

  Kind kind = kInvalid;
  Json id;  // as received; null if there is none
  std::string method;
  Json params;  // for a response, this holds its `result`
  // True if an earlier message, possibly an edit, was lost before this one.
  bool follows_loss = false;

  // The fields below are set only for kInvalid: the error to reply with, and the raw message.
  ErrorCode error = ErrorCode::kInvalidRequest;
  std::string fault;
  std::string body;
};

Message DecodeMessage(ReceivedFrame frame);

// Each Encode function returns the JSON body of a message, without the Content-Length header.
std::string EncodeResult(const Json& id, Json result);
std::string EncodeError(const Json& id, ErrorCode code, std::string_view message);
std::string EncodeError(const Json& id, const RpcError& error);
std::string EncodeNotification(std::string_view method, Json params);
// `params` is JSON text.
std::string EncodeSerializedNotification(std::string_view method, std::string_view params);
std::string EncodeRequest(int64_t id, std::string_view method, Json params);

}  // namespace graphdef
