-- Parses and completes the arguments of a subcommand, from the parameters that the server describes.
--
-- The required parameters are positional, in the declared order, and the last one takes the rest of
-- the line. Every parameter that is an option on the command line is the same option here.
local M = {}

local NAMES_MILLISECONDS = 3000

--- One entry of `parameters` in the server's capability `experimental.refactors`.
---@class graphdef.Parameter
---@field key string
---@field type "text"|"list"|"flag"|"choice"|"choices"|"graph"
---@field usage string The command line's spelling: "OLD", "--function NAME" or "--force".
---@field required boolean
---@field choices { name: string }[]
---@field names? string The kind of names in the graph that its value is one of.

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
function M.usage_of(parameter)
  local usage = parameter.usage:gsub(" ", "=")
  if is_positional(parameter) then
    usage = parameter.usage:match("^%u[%u=.]*$") or parameter.key:upper()
    usage = is_list(parameter) and not vim.endswith(usage, "...") and usage:gsub("S$", "") .. "..." or usage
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
function M.parse(parameters, text)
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

--- Returns the names in the graph that `parameter` may take.
---@param parameter graphdef.Parameter
---@param in_function? string
---@return string[]
local function names_of(parameter, in_function)
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ bufnr = buffer, name = "graphdef" })[1]
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) }, kind = parameter.names }
  params["function"] = parameter.names ~= "functions" and in_function or nil
  local reply = client:request_sync("graphdef/names", params, NAMES_MILLISECONDS, buffer)
  return vim.tbl_map(function(each)
    return parameter.usage:find("=") and each.name .. "=" .. each.value or each.name
  end, vim.tbl_get(reply or {}, "result", "names") or {})
end

--- Returns the parameter that `lead` is a value of, if any, and the values of the positional ones
--- before it.
---@param parameters graphdef.Parameter[]
---@param lead string
---@param line string
---@return graphdef.Parameter?, table<string, string>
local function parameter_at(parameters, lead, line)
  local text = line:sub(1, #line - #lead):gsub("^.-Gr%a*!?%s+", ""):gsub("^inspect%s+", "")
  local positionals = vim.tbl_filter(is_positional, parameters)
  local given, index = {}, 1
  for word in text:gsub("^%S+", ""):gmatch("%S+") do
    if not vim.startswith(word, "-") and positionals[index] then
      given[positionals[index].key] = word
      index = index + 1
    end
  end
  if vim.startswith(lead, "-") then
    return vim.iter(parameters):find(function(parameter)
      return option_of(parameter) and vim.startswith(lead, option_of(parameter) .. "=")
    end), given
  end
  local last = positionals[#positionals]
  return positionals[index] or last and (is_list(last) or vim.endswith(last.usage, "...")) and last or nil, given
end

---@param parameters graphdef.Parameter[]
---@param lead string The word being completed.
---@param line string The whole command line.
---@return string[]
function M.completions(parameters, lead, line)
  local words = {}
  local parameter, given = parameter_at(parameters, lead, line)
  if parameter then
    local prefix = is_list(parameter) and lead:match("^.*,") or lead:match("^%-%-[^=]*=") or ""
    local values = choices_of(parameter)
    if parameter.type == "graph" or parameter.usage:match("OUT$") then
      values = vim.fn.getcompletion(lead:sub(#prefix + 1), "file")
    elseif (parameter.names or "") ~= "" then
      values = names_of(parameter, given["function"] or line:match("%-%-function[= ](%S+)"))
    end
    for _, value in ipairs(values) do
      table.insert(words, prefix .. value)
    end
  end
  for _, each in ipairs(parameters) do
    if not is_positional(each) and each ~= parameter then
      table.insert(words, (each.usage:gsub(" .*", "=")))
    end
  end
  return words
end

return M
