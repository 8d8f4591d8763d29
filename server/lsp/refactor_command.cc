#include "server/lsp/refactor_command.h"

#include <cctype>

namespace graphdef {

std::string RefactorCommand(std::string_view name, std::string_view choice) {
  std::string command = "graphdef.edit.";
  char previous = 0;
  for (const char letter : name) {
    if (letter != '-')
      command += previous == '-' ? static_cast<char>(std::toupper(letter)) : letter;
    previous = letter;
  }
  if (!choice.empty()) command.append(".").append(choice);
  return command;
}

}  // namespace graphdef
