#include "server/lsp/failure.h"

#include <fmt/core.h>

#include <cstdio>

#include "core/support/input_error.h"
#include "core/support/interrupt.h"
#include "core/text/quote.h"
#include "protocol/message.h"
#include "server/lsp/editor_wording.h"

namespace graphdef {

std::string EncodeCurrentException(const Json& id, const ClientCapabilities& client) {
  try {
    throw;
  } catch (const RpcError& error) {
    return EncodeError(id, error);
  } catch (const Interrupted&) {
    return EncodeError(id, ErrorCode::kRequestCancelled, "cancelled");
  } catch (const InputError& error) {
    return EncodeError(id, ErrorCode::kRequestFailed, ForEditor(error.what(), client));
  } catch (const Json::exception& error) {
    return EncodeError(id, ErrorCode::kInvalidParams, error.what());
  } catch (const std::exception& error) {
    return EncodeError(id, ErrorCode::kInternalError, error.what());
  }
}

void LogFailure(std::string_view what, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    const std::string line =
        fmt::format("graphdef-ls: {} failed: {}\n", Printable(what), Printable(error.what()));
    std::fputs(line.c_str(), stderr);
  }
}

}  // namespace graphdef
