-- Runs `inspect`, `convert` and `view` as processes, with the command line's own options.
local server = require("graphdef.server")

local M = {}

--- Returns the entries of the server's capability `experimental.commandLine` by name.
---@return table<string, { parameters: graphdef.Parameter[], settings: string[] }>
local function described()
  local client = vim.lsp.get_clients({ bufnr = 0, name = "graphdef" })[1]
  local commands = {}
  for _, command in ipairs(client and vim.tbl_get(client.server_capabilities, "experimental", "commandLine") or {}) do
    commands[command.name] = command
  end
  return commands
end

--- Returns the editor's settings as flags, leaving out those that are not in `accepted`.
---@param accepted string[]
---@return string[]
local function settings_as_flags(accepted)
  local client = server.client_of(0)
  local flags = {}
  for key, value in pairs(client.settings.graphdef or {}) do
    local flag = (value == false and "--no-" or "--") .. key
    if vim.list_contains(accepted, flag) then
      for _, each in ipairs(type(value) == "table" and value or { value }) do
        -- The server reads a relative path in a setting from the workspace's root.
        local path = client.root_dir and type(each) == "string" and vim.fs.joinpath(client.root_dir, each)
        if path and vim.list_contains({ "ops", "weights", "target" }, key) and vim.uv.fs_stat(path) then
          each = path
        end
        table.insert(flags, type(each) == "boolean" and flag or flag .. "=" .. each)
      end
    end
  end
  return flags
end

--- Runs a command on the buffer, and shows what it prints.
---@param name string Such as "inspect summary".
---@param words string[] Its arguments, without the graph.
function M.run(name, words)
  server.client_of(0)
  local command = described()[name] or error(("there is no command `%s`"):format(name), 0)
  local path, stdin = vim.api.nvim_buf_get_name(0), nil
  local argv = vim.list_extend({ server.program() }, vim.split(name, " "))
  vim.list_extend(argv, settings_as_flags(command.settings))
  if vim.bo.modified or not vim.uv.fs_stat(path) then
    if path:lower():match("%.pb$") or path:match("%.meta$") or path:match("%.binpb$") then
      error("write the buffer first: the weights of a binary graph are not in its text", 0)
    end
    if path ~= "" and vim.list_contains(command.settings, "--stdin-filename") then
      table.insert(argv, "--stdin-filename=" .. path)
    end
    path, stdin = "-", server.text_of(0)
  end
  for _, word in ipairs(words) do
    table.insert(argv, vim.startswith(word, "~/") and vim.fs.normalize(word) or word)
  end
  -- Only `convert` takes an argument after the graph.
  table.insert(argv, name == "convert" and 3 or #argv + 1, path)

  local finish
  local process = vim.system(argv, { stdin = stdin, text = true }, vim.schedule_wrap(function(result)
    finish()
    local notes = vim.trim((result.stderr:gsub("graphdef%-ls: ", "")))
    if result.signal ~= 0 then
      server.say(name .. " was stopped", vim.log.levels.WARN)
    elseif notes ~= "" or result.stdout == "" then
      server.say(notes ~= "" and notes or name .. " is done", result.code > 1 and vim.log.levels.ERROR or nil)
    end
    if result.stdout ~= "" then
      server.show(result.stdout, result.stdout:match("^[%[{]") and "json" or "")
    end
  end))
  finish = server.track(function()
    process:kill("sigterm")
  end)
end

--- Returns the words that may follow `name`, which is a command or a group such as "inspect".
---@param name string
---@param lead string The word being completed.
---@param line string
---@return string[]
function M.completions(name, lead, line)
  local commands = described()
  local command = commands[name] or commands[line:match(name .. "%s+%S+%f[%s]") or ""]
  if command then
    local options = vim.tbl_filter(function(parameter)
      return parameter.key ~= "FILE" and parameter.key ~= "IN"
    end, command.parameters)
    return require("graphdef.arguments").completions(options, lead, line)
  end
  local words = vim.iter(vim.tbl_keys(commands)):map(function(each)
    return each:match("^" .. name .. " (.+)")
  end):totable()
  table.sort(words)
  return words
end

return M
