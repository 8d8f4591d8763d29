// The settings that the command line and the config file give a graph.
#pragma once

#include <string>

#include "server/cli/command.h"
#include "server/config/configurator.h"

namespace graphdef {

// One for the whole run, so that each config file, op list and weights file is read once.
Configurator& SharedConfigurator(const Arguments& arguments);

// Throws InputError for any mistake in them, since a run would not check what was asked for.
Configuration ConfigurationFor(const Arguments& arguments, const std::string& path);

}  // namespace graphdef
