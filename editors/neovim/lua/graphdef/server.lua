-- Helpers that talk to the language server and to the user.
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

--- Sends a request about a buffer. Shows the server's message if the request fails.
---@param buffer integer
---@param method string
---@param params table
---@param on_result? fun(result: table?, client: vim.lsp.Client)
---@param subject? table The table that gets the buffer's `textDocument`; by default, `params`.
function M.request(buffer, method, params, on_result, subject)
  -- Neovim sends a buffer's pending edits ahead of a request only if given the buffer's number, not 0.
  buffer = buffer == 0 and vim.api.nvim_get_current_buf() or buffer
  local client = M.client_of(buffer)
  subject = subject or params
  subject.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  client:request(method, params, function(failure, result)
    if failure then
      M.say(failure.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result, client)
    end
  end, buffer)
end

--- Runs one of the server's commands on a buffer.
---@param buffer integer
---@param command string
---@param argument table
---@param on_result? fun(result: table, client: vim.lsp.Client)
function M.execute(buffer, command, argument, on_result)
  M.request(buffer, "workspace/executeCommand", { command = command, arguments = { argument } }, on_result, argument)
end

return M
