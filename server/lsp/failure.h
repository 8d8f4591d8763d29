// What becomes of an exception from a handler.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "protocol/capabilities.h"
#include "protocol/json.h"

namespace graphdef {

// Returns the error reply to request `id`. Call it inside a catch block.
std::string EncodeCurrentException(const Json& id, const ClientCapabilities& client);

// Runs `work` and logs any exception to stderr. Used where there is no reply to report an error in.
void LogFailure(std::string_view what, const std::function<void()>& work);

}  // namespace graphdef
