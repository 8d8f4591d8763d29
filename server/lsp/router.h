// The handlers that features have registered, and the capabilities that follow from them.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/lsp/feature.h"

namespace graphdef {

class Router final : public Registry {
 public:
  // Installs every feature. `client` must outlive the router.
  explicit Router(const ClientCapabilities& client);

  const Json& capabilities() const { return capabilities_; }

  bool IsLong(const std::string& method, const Json& params) const;
  Json Answer(Session& session, const std::string& method, const Json& params) const;
  void Notice(Session& session, const std::string& method, const Json& params) const;

  const ClientCapabilities& client() const override { return client_; }
  void Advertise(std::string_view path, Json value) override;
  void OnRequest(std::string_view method, RequestHandler handler) override;
  void OnNotification(std::string_view method, NotificationHandler handler) override;
  void OnCommand(std::string_view command, RequestHandler handler) override;
  void OnLongRequest(std::string_view method, RequestHandler handler) override;
  void OnLongCommand(std::string_view command, RequestHandler handler) override;
  void OnCodeActions(std::string_view kind, CodeActionProvider provider) override;

 private:
  Json ExecuteCommand(Session& session, const Json& params) const;
  Json CodeActions(Session& session, const Json& params) const;

  const ClientCapabilities& client_;
  Json capabilities_;
  std::map<std::string, RequestHandler> requests_;
  std::multimap<std::string, NotificationHandler> notifications_;
  std::map<std::string, RequestHandler> commands_;
  std::set<std::string> long_handlers_;                          // methods and commands
  std::multimap<std::string, CodeActionProvider> code_actions_;  // by kind
};

}  // namespace graphdef
