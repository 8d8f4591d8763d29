-- Builds a subcommand of :Graphdef from each refactor that the server declares.
local arguments = require("graphdef.arguments")
local server = require("graphdef.server")

local M = {}

--- The options that every refactor has.
---@type graphdef.Parameter[]
local COMMON = {
  { key = "diff", type = "flag", usage = "--diff", choices = {} },
  { key = "force", type = "flag", usage = "--force", choices = {} },
  { key = "output", type = "graph", usage = "--output OUT", choices = {} },
}

---@param refactor table An entry of the server's capability `experimental.refactors`.
---@param argument table
local function run(refactor, argument)
  -- A SavedModel takes a new signature in its own text.
  local is_saved_model = vim.startswith(vim.fn.expand("%:t"), "saved_model.")
  if not argument.output and (refactor.result == "file" or (refactor.result == "folder" and not is_saved_model)) then
    error(("name the %s to write with --output=OUT"):format(refactor.result), 0)
  end
  local window = vim.api.nvim_get_current_win()
  local lines = vim.api.nvim_buf_line_count(0)
  server.execute(0, refactor.commands[1], argument, function(result)
    if result.output then
      server.say("wrote " .. vim.fn.fnamemodify(vim.uri_to_fname(result.output), ":."))
    elseif result.diff then
      for _, note in ipairs(vim.list_extend(result.warnings, result.notes)) do
        server.say(note)
      end
      server.show(result.diff, "diff")
    elseif window == vim.api.nvim_get_current_win() and vim.fn.line("$") < lines and vim.fn.line("w$") == vim.fn.line("$") then
      vim.cmd("normal! zz") -- The text has shrunk, and the window may show only its last line.
    end
  end)
end

--- Returns the subcommands by name. There are none unless the server is attached to this buffer.
---@return table<string, graphdef.Subcommand>
function M.subcommands()
  local client = vim.lsp.get_clients({ bufnr = 0, name = "graphdef" })[1]
  local subcommands = {}
  for _, refactor in ipairs(client and vim.tbl_get(client.server_capabilities, "experimental", "refactors") or {}) do
    local parameters = vim.list_extend(vim.list_slice(refactor.parameters), COMMON)
    local usage = table.concat(vim.tbl_map(arguments.usage_of, refactor.parameters), " ")
    local subcommand = {
      usage = refactor.result == "edits" and usage or vim.trim(usage .. " --output=OUT"),
      summary = refactor.summary,
      parse = function(text)
        return arguments.parse(parameters, text)
      end,
      run = function(argument, bang)
        argument.force = argument.force or bang or nil
        run(refactor, argument)
      end,
      complete = function(lead, line)
        return arguments.completions(parameters, lead, line)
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
