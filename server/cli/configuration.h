// The settings that the command line and the config file give a graph.
#pragma once

#include <string>

#include "server/cli/command.h"
#include "server/config/configurator.h"

namespace graphdef {

// Returns the Configurator that the whole run shares, so that each config file, op list and weights
// file is read only once.
Configurator& SharedConfigurator(const Arguments& arguments);

// Returns the configuration of the graph at `path`. Throws InputError for any mistake in the
// settings, since the run would otherwise not check what the user asked for.
Configuration ConfigurationFor(const Arguments& arguments, const std::string& path);

}  // namespace graphdef
