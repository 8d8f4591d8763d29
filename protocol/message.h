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

// Copying and printing JSON recurse.
inline constexpr int kMaxJsonDepth = 100;

// NOLINTNEXTLINE(bugprone-exception-escape): only inside nlohmann's destructor.
struct Message {
  enum Kind : uint8_t { kRequest, kNotification, kResponse, kInvalid };

  Kind kind = kInvalid;
  Json id;  // as received; null if there is none
  std::string method;
  Json params;                // of a response, its result
  bool follows_loss = false;  // of an earlier message, which may have been an edit

  // Only for kInvalid.
  ErrorCode error = ErrorCode::kInvalidRequest;
  std::string fault;
  std::string body;
};

Message DecodeMessage(ReceivedFrame frame);

// Each returns a body.
std::string EncodeResult(const Json& id, Json result);
std::string EncodeError(const Json& id, ErrorCode code, std::string_view message);
std::string EncodeNotification(std::string_view method, Json params);
std::string EncodeRequest(int64_t id, std::string_view method, Json params);

}  // namespace graphdef
