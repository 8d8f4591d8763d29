-- Helpers that talk to graphdef-ls, either as the language server or as a command-line program.
local M = {}

---@param text string
---@param level? integer
function M.say(text, level)
  vim.notify("graphdef: " .. text, level or vim.log.levels.INFO)
end

---@return string
function M.program()
  local cmd = vim.lsp.config.graphdef.cmd
  return type(cmd) == "table" and cmd[1] or "graphdef-ls"
end

--- Returns the buffer's text with LF line endings.
---@param buffer integer
---@return string
function M.text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n") .. "\n"
end

--- Returns the client that is attached to the buffer, and raises an error if there is none.
---@param buffer integer
---@return vim.lsp.Client
function M.client_of(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = "graphdef" })[1]
    or error("the server is not attached to this buffer; see :checkhealth graphdef", 0)
end

--- Runs one of the server's commands on a buffer. Shows the server's message if the command fails.
---@param buffer integer
---@param command string
---@param argument table
---@param on_result? fun(result: table, client: vim.lsp.Client)
function M.execute(buffer, command, argument, on_result)
  -- Neovim sends a buffer's pending edits ahead of a request only if given the buffer's number, not 0.
  buffer = buffer == 0 and vim.api.nvim_get_current_buf() or buffer
  local client = M.client_of(buffer)
  argument.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  local params = { command = command, arguments = { argument } }
  client:request("workspace/executeCommand", params, function(failure, result)
    if failure then
      M.say(failure.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result, client)
    end
  end, buffer)
end

return M
