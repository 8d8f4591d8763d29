-- Draws the graph by running `graphdef-ls view` on the buffer's text, which need not be saved.
local server = require("graphdef.server")

---@param path string The file to write. If empty, the picture opens in the system's viewer.
---@param whole boolean Whether to draw the whole graph, rather than the nodes around the cursor.
return function(path, whole)
  local output = path ~= "" and vim.fs.normalize(path) or vim.fn.tempname() .. ".svg"
  local command = { server.program(), "view", "-", "-o", output }
  local name = vim.api.nvim_buf_get_name(0)
  if name ~= "" then
    vim.list_extend(command, { "--stdin-filename", name }) -- so that graphdef-ls.toml is found
  end
  if not whole then
    vim.list_extend(command, { "--line", tostring(vim.fn.line(".")) })
  end
  local function finish(result)
    if result.code ~= 0 then
      server.say(vim.trim(result.stderr), vim.log.levels.ERROR)
    elseif path ~= "" or not vim.ui.open(output) then
      server.say("wrote " .. output)
    end
  end
  vim.system(command, { stdin = server.text_of(0), text = true }, vim.schedule_wrap(finish))
end
