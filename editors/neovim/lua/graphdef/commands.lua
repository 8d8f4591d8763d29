-- The subcommands of :Graphdef: the ones below, and one for each refactor that the server declares.
local command_line = require("graphdef.command_line")
local function_body = require("graphdef.function_body")
local refactors = require("graphdef.refactors")
local search = require("graphdef.search")
local server = require("graphdef.server")

local M = {}

---@class graphdef.Subcommand
---@field usage string
---@field summary string
---@field parse? fun(text: string): any Returns the argument of `run`, or nil if `text` does not fit `usage`.
---@field run fun(argument: any, bang: boolean) Without `parse`, the argument is the text after the subcommand.
---@field complete? fun(lead: string, line: string): string[]
---@field unlisted? boolean True for an old name, which works but is not offered.

local function some_text(text)
  return text ~= "" and text or nil
end

local function no_text(text)
  return text == "" or nil
end

local function files(lead)
  return vim.fn.getcompletion(lead, "file")
end

local function words_of(text)
  return vim.split(text, "%s+", { trimempty = true })
end

local function completer(name)
  return function(lead, line)
    return command_line.completions(name, lead, line)
  end
end

---@type table<string, graphdef.Subcommand>
M.builtin = {
  view = {
    usage = "[FILE]",
    summary = "Draw the nodes around the cursor, or with ! the whole graph",
    run = require("graphdef.view"),
    complete = files,
  },
  export = {
    usage = "OUT [OPTION...]",
    summary = "Write a picture, with the options of `graphdef-ls view`",
    parse = some_text,
    run = function(text)
      command_line.run("view", words_of("--output " .. text))
    end,
    complete = completer("view"),
  },
  inspect = {
    usage = "QUESTION [ARGUMENT...]",
    summary = "Show an answer of `graphdef-ls inspect`",
    parse = some_text,
    run = function(text)
      local words = words_of(text)
      command_line.run("inspect " .. words[1], vim.list_slice(words, 2))
    end,
    complete = completer("inspect"),
  },
  convert = {
    usage = "OUT [OPTION...]",
    summary = "Write the graph as text or as binary",
    parse = some_text,
    run = function(text)
      command_line.run("convert", words_of(text))
    end,
    complete = completer("convert"),
  },
  cancel = { usage = "", summary = "Stop the commands that are running", parse = no_text, run = server.cancel },
  restart = { usage = "", summary = "Start the server again", parse = no_text, run = server.restart },
  query = {
    usage = "PATTERN",
    summary = "Put the nodes that match in the quickfix list",
    parse = some_text,
    run = search.query,
  },
  locate = {
    usage = "[LOG]",
    summary = "Put the nodes that a TensorFlow error names in the quickfix list",
    run = search.locate,
    complete = files,
  },
  diff = {
    usage = "[MODEL]",
    summary = "Put the changes since another model, or since git's HEAD, in the quickfix list",
    run = require("graphdef.diff"),
    complete = files,
  },
  fix = {
    usage = "",
    summary = "Apply every safe fix",
    parse = no_text,
    run = function()
      server.execute(0, "graphdef.fixAll", {}, function(result)
        server.say(("safe fixes applied: %d"):format(result.fixed))
      end)
    end,
  },
  ["bypass-matches"] = {
    usage = "PATTERN",
    summary = "Bypass every node that matches",
    parse = some_text,
    run = function(pattern)
      server.execute(0, "graphdef.edit.bypass", { pattern = pattern })
    end,
  },
  ["function-body"] = {
    usage = "FUNCTION [ATTR=VALUE...]",
    summary = "Open a function's body as a graph of its own",
    parse = some_text,
    run = function(text)
      local words = vim.split(text, "%s+")
      function_body.open(words[1], vim.list_slice(words, 2))
    end,
  },
  -- This replaces the declared refactor of the same name: its arguments come from the window.
  ["swap-body"] = {
    usage = "",
    summary = "Make the graph that function-body opened the function's new body",
    parse = no_text,
    run = function_body.swap,
  },
}

---@return table<string, graphdef.Subcommand>
local function all_subcommands()
  return vim.tbl_extend("keep", M.builtin, refactors.subcommands())
end

---@param subcommands table<string, graphdef.Subcommand>
---@return string[]
local function listed_names(subcommands)
  local names = vim.tbl_filter(function(name)
    return not subcommands[name].unlisted
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

---@param subcommands table<string, graphdef.Subcommand>
local function show_usage(subcommands)
  local entries = vim.tbl_map(function(name)
    return ("\n:Graphdef %s %s\n    %s"):format(name, subcommands[name].usage, subcommands[name].summary)
  end, listed_names(subcommands))
  server.say("the subcommands are:" .. table.concat(entries))
end

---@param name string
---@param text string
---@param bang boolean
local function run_subcommand(name, text, bang)
  local subcommands = all_subcommands()
  local subcommand = subcommands[name]
  if name == "" then
    return show_usage(subcommands)
  elseif not subcommand then
    server.client_of(0) -- raises the better message if the refactors are missing for lack of a server
    error("expected one of " .. table.concat(listed_names(subcommands), ", "), 0)
  end
  local argument = text
  if subcommand.parse then
    argument = subcommand.parse(text) or error(("usage: :Graphdef %s %s"):format(name, subcommand.usage), 0)
  end
  subcommand.run(argument, bang)
end

---@param line string The text after `:Graphdef`.
---@param bang boolean
function M.run(line, bang)
  local name, text = vim.trim(line):match("^(%S*)%s*(.*)$")
  local succeeded, reason = pcall(run_subcommand, name, text, bang)
  if not succeeded then
    server.say(tostring(reason), vim.log.levels.ERROR)
  end
end

---@param lead string The word being completed.
---@param line string The whole command line.
---@return string[]
function M.complete(lead, line)
  local subcommands = all_subcommands()
  local name = line:match("Gr%a*!?%s+(%S+)%s")
  local complete = name and vim.tbl_get(subcommands, name, "complete")
  if complete == files then
    return files(lead) -- not filtered, because Neovim expands `~` and wildcards in `lead`
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, complete and complete(lead, line) or name and {} or listed_names(subcommands))
end

return M
