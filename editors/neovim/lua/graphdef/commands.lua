-- The subcommands of :Graphdef.
local function_body = require("graphdef.function_body")
local search = require("graphdef.search")
local server = require("graphdef.server")

local M = {}

---@class graphdef.Call
---@field text string All that follows the subcommand.
---@field words string[] The same in words, without the flags.
---@field flags table<string, string> From `--name=value`; a bare `--name` has "".
---@field bang boolean

---@class graphdef.Subcommand
---@field usage string
---@field run fun(call: graphdef.Call)
---@field least? integer How many words it needs.
---@field most? integer
---@field flags? string[] Absent if its text is free.
---@field choices? string[]|"file" For completion.

---@param name string
---@param argument table
local function refactor(name, argument)
  server.execute(0, "graphdef.edit." .. name, argument)
end

---@param text? string
local function comma_list(text)
  return text and vim.split(text, ",", { trimempty = true })
end

---@type table<string, graphdef.Subcommand>
local subcommands = {
  view = {
    usage = "[FILE]",
    choices = "file",
    run = function(call)
      require("graphdef.view")(call.text, call.bang)
    end,
  },
  query = {
    usage = "PATTERN",
    least = 1,
    run = function(call)
      search.query(call.text)
    end,
  },
  locate = {
    usage = "[LOG]",
    choices = "file",
    run = function(call)
      search.locate(call.text)
    end,
  },
  fix = {
    usage = "",
    most = 0,
    run = function()
      server.execute(0, "graphdef.fixAll", {}, function(result)
        server.say(("safe fixes applied: %d"):format(result.fixed))
      end)
    end,
  },
  ["rename-scope"] = {
    usage = "OLD NEW [--function=NAME]",
    least = 2,
    most = 2,
    flags = { "function" },
    run = function(call)
      local words = call.words
      refactor("renameScope", { from = words[1], to = words[2], ["function"] = call.flags["function"] })
    end,
  },
  extract = {
    usage = "OUTPUT... [--inputs=A,B] [--keep-initializers]",
    least = 1,
    flags = { "inputs", "keep-initializers" },
    run = function(call)
      refactor("extract", {
        outputs = call.words,
        inputs = comma_list(call.flags.inputs),
        keepInitializers = call.flags["keep-initializers"] ~= nil,
      })
    end,
  },
  bypass = {
    usage = "NODE... [--function=NAME]",
    least = 1,
    flags = { "function" },
    run = function(call)
      refactor("bypass", { nodes = call.words, ["function"] = call.flags["function"] })
    end,
  },
  ["bypass-matches"] = {
    usage = "PATTERN",
    least = 1,
    run = function(call)
      refactor("bypass", { pattern = call.text })
    end,
  },
  strip = {
    usage = "WHAT... [--outputs=A,B]",
    least = 1,
    flags = { "outputs" },
    choices = {
      "colocations",
      "debug-info",
      "default-attrs",
      "devices",
      "output-shapes",
      "unused-functions",
      "unused-nodes",
    },
    run = function(call)
      refactor("strip", { what = call.words, outputs = comma_list(call.flags.outputs) })
    end,
  },
  sort = {
    usage = "",
    most = 0,
    run = function()
      refactor("sort", {})
    end,
  },
  ["mend-ref-ops"] = {
    usage = "",
    most = 0,
    run = function()
      refactor("mendRefOps", {})
    end,
  },
  ["replace-input"] = {
    usage = "FUNCTION INPUT VALUE",
    least = 3,
    run = function(call)
      local name, input, value = call.text:match("^(%S+)%s+(%S+)%s+(.+)$")
      refactor("replaceInput", { ["function"] = name, input = input, value = value })
    end,
  },
  ["remove-outputs"] = {
    usage = "FUNCTION OUTPUT...",
    least = 2,
    run = function(call)
      local outputs = vim.list_slice(call.words, 2)
      refactor("removeOutputs", { ["function"] = call.words[1], outputs = outputs })
    end,
  },
  ["function-body"] = {
    usage = "FUNCTION [ATTR=VALUE...]",
    least = 1,
    run = function(call)
      function_body.open(call.words[1], vim.list_slice(call.words, 2))
    end,
  },
  ["swap-body"] = { usage = "", most = 0, run = function_body.swap },
}

local names = vim.tbl_keys(subcommands)
table.sort(names)

--- Returns nil if `text` does not fit the subcommand.
---@param subcommand graphdef.Subcommand
---@param text string
---@param bang boolean
---@return graphdef.Call?
local function parse(subcommand, text, bang)
  local call = { text = text, words = {}, flags = {}, bang = bang }
  for word in text:gmatch("%S+") do
    local flag, value = word:match("^%-%-([^=]+)=?(.*)$")
    if not (flag and subcommand.flags) then
      table.insert(call.words, word)
    elseif vim.list_contains(subcommand.flags, flag) then
      call.flags[flag] = value
    else
      return nil
    end
  end
  local count = #call.words
  return count >= (subcommand.least or 0) and count <= (subcommand.most or count) and call or nil
end

---@param line string What follows `:Graphdef`.
---@param bang boolean
function M.run(line, bang)
  local name, text = vim.trim(line):match("^(%S*)%s*(.*)$")
  local subcommand = subcommands[name]
  if not subcommand then
    server.say("expected one of " .. table.concat(names, ", "), vim.log.levels.ERROR)
    return
  end
  local call = parse(subcommand, text, bang)
  if not call then
    server.say(("usage: :Graphdef %s %s"):format(name, subcommand.usage), vim.log.levels.ERROR)
    return
  end
  local succeeded, reason = pcall(subcommand.run, call)
  if not succeeded then
    server.say(tostring(reason), vim.log.levels.ERROR)
  end
end

---@param lead string The word being completed.
---@param line string
---@return string[]
function M.complete(lead, line)
  local name = line:match("Gr%a*!?%s+(%S+)%s")
  local choices = names
  if name then
    choices = subcommands[name] and subcommands[name].choices or {}
  end
  if choices == "file" then
    return vim.fn.getcompletion(lead, "file")
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, choices)
end

return M
