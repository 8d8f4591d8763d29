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
    or error("the server is not attached to this buffer; try :Graphdef restart, or see :checkhealth graphdef", 0)
end

--- Shows a text in a window of its own.
---@param text string
---@param filetype string
function M.show(text, filetype)
  vim.cmd.new()
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(text, "\n", { trimempty = true }))
  vim.bo.buftype, vim.bo.bufhidden, vim.bo.swapfile, vim.bo.modifiable = "nofile", "wipe", false, false
  vim.bo.filetype = filetype
end

local QUIET_MILLISECONDS = 1000

--- The functions that cancel each piece of running work, as a set.
local running = {}

--- Records work that `cancel` can stop. Returns the function to call when the work has ended.
---@param cancel fun()
---@return fun()
function M.track(cancel)
  running[cancel] = true
  vim.defer_fn(function()
    if running[cancel] then
      M.say("still working; `:Graphdef cancel` stops it")
    end
  end, QUIET_MILLISECONDS)
  return function()
    running[cancel] = nil
  end
end

function M.cancel()
  M.say(next(running) and "cancelled" or "nothing is running")
  for cancel in pairs(running) do
    cancel()
  end
  running = {}
end

--- Starts the server again for the open buffers, whether it is running or not.
function M.restart()
  local clients = vim.lsp.get_clients({ name = "graphdef" })
  for _, client in ipairs(clients) do
    client:stop()
  end
  vim.wait(QUIET_MILLISECONDS, function()
    return #vim.lsp.get_clients({ name = "graphdef" }) == 0
  end)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "pbtxt" then
      vim.api.nvim_exec_autocmds("FileType", { buffer = buffer, group = "nvim.lsp.enable" })
    end
  end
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
  local finish
  local is_sent, id = client:request(method, params, function(failure, result)
    finish()
    if not failure then
      return on_result and on_result(result, client)
    elseif failure.code ~= vim.lsp.protocol.ErrorCodes.RequestCancelled then
      local can_force = type(failure.data) == "table" and failure.data.canForce
      M.say(failure.message .. (can_force and "\n`:Graphdef!` makes the edit all the same" or ""), vim.log.levels.ERROR)
    end
  end, buffer)
  finish = is_sent and M.track(function()
    client:cancel_request(id)
  end)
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
