-- Builds a subcommand of :Graphdef from each refactor that the server declares.
--
-- The required parameters are positional, in the declared order, and the last one takes the rest of
-- the line. Every parameter that is an option on the command line is the same option here.
local server = require("graphdef.server")

local M = {}

--- One entry of `parameters` in the server's capability `experimental.refactors`.
---@class graphdef.Parameter
---@field key string
---@field type "text"|"list"|"flag"|"choice"|"choices"|"graph"
---@field usage string The command line's spelling: "OLD", "--function NAME" or "--force".
---@field required boolean
---@field choices { name: string }[]

--- Returns "--function" for the usage "--function NAME", and nil for a positional usage.
---@param parameter graphdef.Parameter
---@return string?
local function option_of(parameter)
  return parameter.usage:match("^%-%-%S+")
end

---@param parameter graphdef.Parameter
local function is_positional(parameter)
  return parameter.required or not option_of(parameter)
end

---@param parameter graphdef.Parameter
local function is_list(parameter)
  return parameter.type == "list" or parameter.type == "choices"
end

---@param parameter graphdef.Parameter
---@return string[]
local function choices_of(parameter)
  return vim.tbl_map(function(choice)
    return choice.name
  end, parameter.choices)
end

---@param parameter graphdef.Parameter
---@return string
local function usage_of(parameter)
  local usage = parameter.usage:gsub(" ", "=")
  if is_positional(parameter) then
    usage = parameter.usage:match("^%u+$") or parameter.key:upper()
    usage = is_list(parameter) and usage:gsub("S$", "") .. "..." or usage
  end
  return parameter.required and usage or "[" .. usage .. "]"
end

--- Stores `text` in `argument` as the type that the server expects for `parameter`.
---@param argument table
---@param parameter graphdef.Parameter
---@param text string
local function assign(argument, parameter, text)
  local value = text
  if parameter.type == "flag" then
    value = true
  elseif parameter.type == "graph" then
    value = { uri = vim.uri_from_fname(vim.fs.abspath(vim.fs.normalize(text))) }
  elseif is_list(parameter) then
    value = vim.list_extend(argument[parameter.key] or {}, vim.split(text, ",", { trimempty = true }))
  end
  argument[parameter.key] = value
end

--- Reads the option that starts `text` into `argument`. Returns the text after the option, or nil
--- if the option is unknown or lacks its value.
---@param parameters graphdef.Parameter[]
---@param text string
---@param argument table
---@return string?
local function take_option(parameters, text, argument)
  local name, equals, value, rest = text:match("^([^%s=]+)(=?)(%S*)%s*(.*)$")
  for _, parameter in ipairs(parameters) do
    if parameter.type == "choices" and vim.list_contains(choices_of(parameter), name:sub(3)) then
      assign(argument, parameter, name:sub(3))
      return rest
    elseif option_of(parameter) == name then
      if equals == "" and parameter.usage ~= name then
        value, rest = rest:match("^(%S+)%s*(.*)$")
      end
      if value then
        assign(argument, parameter, value)
      end
      return rest
    end
  end
end

--- Returns the argument of the refactor's LSP command, or nil if `text` does not fit its usage.
---@param parameters graphdef.Parameter[]
---@param text string
---@return table?
local function parse(parameters, text)
  local argument, words = {}, {} -- each word keeps the spaces that follow it
  while text ~= "" do
    if vim.startswith(text, "--") then
      text = take_option(parameters, text, argument)
    else
      words[#words + 1], text = text:match("^(%S+%s*)(.*)$")
    end
    if not text then
      return nil
    end
  end

  local unset = vim.tbl_filter(function(parameter)
    return is_positional(parameter) and (argument[parameter.key] == nil or parameter.type == "choices")
  end, parameters)
  for index, parameter in ipairs(unset) do
    local last = index == #unset and #words or index
    local value = vim.trim(table.concat(vim.list_slice(words, index, last)))
    if value ~= "" then
      assign(argument, parameter, is_list(parameter) and value:gsub("%s+", ",") or value)
    elseif parameter.required and argument[parameter.key] == nil then
      return nil
    end
  end
  return (#unset > 0 or #words == 0) and argument or nil
end

---@param parameters graphdef.Parameter[]
---@param lead string The word being completed.
---@return string[]
local function completions(parameters, lead)
  local words = {}
  for _, parameter in ipairs(parameters) do
    local prefix = ""
    if not is_positional(parameter) then
      prefix = parameter.usage:gsub(" .*", "=")
    end
    for _, choice in ipairs(choices_of(parameter)) do
      table.insert(words, prefix .. choice)
    end
    if prefix ~= "" and #parameter.choices == 0 then
      table.insert(words, prefix)
    elseif parameter.type == "graph" then
      vim.list_extend(words, vim.fn.getcompletion(lead, "file"))
    end
  end
  return words
end

--- Returns the subcommands by name. There are none unless the server is attached to this buffer.
---@return table<string, graphdef.Subcommand>
function M.subcommands()
  local client = vim.lsp.get_clients({ bufnr = 0, name = "graphdef" })[1]
  local subcommands = {}
  for _, refactor in ipairs(client and vim.tbl_get(client.server_capabilities, "experimental", "refactors") or {}) do
    local subcommand = {
      usage = table.concat(vim.tbl_map(usage_of, refactor.parameters), " "),
      summary = refactor.summary,
      parse = function(text)
        return parse(refactor.parameters, text)
      end,
      run = function(argument)
        server.execute(0, refactor.commands[1], argument)
      end,
      complete = function(lead)
        return completions(refactor.parameters, lead)
      end,
    }
    subcommands[refactor.name] = subcommand
    for _, name in ipairs(refactor.oldNames) do
      subcommands[name] = vim.tbl_extend("force", subcommand, { unlisted = true })
    end
  end
  return subcommands
end

return M
