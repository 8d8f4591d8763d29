-- Opens a function's body as a graph in a window of its own, and writes the edited graph back.
local server = require("graphdef.server")

local M = {}

---@param name string
---@param attrs string[] Such as "T=DT_FLOAT".
function M.open(name, attrs)
  local origin = { buffer = vim.api.nvim_get_current_buf(), name = name }
  local argument = { ["function"] = name, attrs = attrs }
  server.execute(origin.buffer, "graphdef.functionBody", argument, function(result)
    -- The body goes to a temporary file, because Neovim attaches no server to a scratch buffer.
    local path = vim.fn.tempname() .. ".pbtxt"
    vim.fn.writefile(vim.split(result.text, "\r?\n", { trimempty = true }), path)
    vim.cmd.split(vim.fn.fnameescape(path))
    vim.b.graphdef_origin = origin
  end)
end

function M.swap()
  local origin = vim.b.graphdef_origin
  if not origin then
    error("swap-body works only in a window that :Graphdef function-body opened", 0)
  end
  local argument = { ["function"] = origin.name, body = server.text_of(0) }
  server.execute(origin.buffer, "graphdef.edit.swapBody", argument)
end

return M
