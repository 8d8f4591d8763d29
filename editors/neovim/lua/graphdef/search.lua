-- The commands that find nodes and put them in the quickfix list.
local server = require("graphdef.server")

local M = {}

---@param title string
local function show_matches(title)
  return function(result, client)
    for _, warning in ipairs(result.warnings) do
      server.say(warning, vim.log.levels.WARN)
    end
    local items = {}
    for _, match in ipairs(result.matches) do
      local buffer = vim.uri_to_bufnr(match.location.uri)
      local start = match.location.range.start
      local line = vim.api.nvim_buf_get_lines(buffer, start.line, start.line + 1, false)[1] or ""
      items[#items + 1] = {
        bufnr = buffer,
        lnum = start.line + 1,
        col = vim.str_byteindex(line, client.offset_encoding, start.character, false) + 1,
        text = match.summary .. (type(match.remark) == "string" and (" (%s)"):format(match.remark) or ""),
      }
      local source = type(match.source) == "table" and match.source.location
      if type(source) == "table" then
        local made = "made " .. match.node
        table.insert(items, { filename = vim.uri_to_fname(source.uri), lnum = source.range.start.line + 1, text = made })
      end
    end
    if #items == 0 then
      server.say("no matches")
      return
    end
    local omitted = result.omitted > 0 and (" (%d more not listed)"):format(result.omitted) or ""
    vim.fn.setqflist({}, " ", { title = title .. omitted, items = items })
    vim.cmd("botright copen")
  end
end

---@param pattern string
function M.query(pattern)
  server.execute(0, "graphdef.query", { pattern = pattern }, show_matches("Query " .. pattern))
end

---@param path string The log file. If empty, the log is the clipboard, or the last yank if there is no clipboard.
function M.locate(path)
  local log
  if path ~= "" then
    local file, reason = io.open(vim.fs.normalize(path), "rb")
    if not file then
      error(reason, 0)
    end
    log = file:read("*a")
    file:close()
  else
    log = vim.fn.getreg(vim.fn.has("clipboard") == 1 and "+" or '"')
  end
  server.execute(0, "graphdef.locate", { log = log or "" }, show_matches("Nodes in the log"))
end

return M
