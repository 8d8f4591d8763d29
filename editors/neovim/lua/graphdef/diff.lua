-- Puts the changes since another model in the quickfix list.
local server = require("graphdef.server")

---@param change table
---@param buffer integer
---@param encoding string
local function quickfix_item(change, buffer, encoding)
  local item = { text = ("%s: %s"):format(change.area, change.message) }
  if change.breaking then
    item.text, item.type = item.text .. " (breaks clients)", "E"
  end
  if type(change.new) == "table" then
    local start = change.new.range.start
    local line = vim.api.nvim_buf_get_lines(buffer, start.line, start.line + 1, false)[1] or ""
    item.bufnr, item.lnum = buffer, start.line + 1
    item.col = vim.str_byteindex(line, encoding, start.character, false) + 1
  end
  return item
end

---@param old string The old model's path. If empty, it is the buffer's file at git's HEAD.
return function(old)
  local buffer = vim.api.nvim_get_current_buf()
  local params = old == "" and { revision = "HEAD" }
    or { oldUri = vim.uri_from_fname(vim.fn.fnamemodify(vim.fs.normalize(old), ":p")) }
  local title = "Changes since " .. (params.revision or old)
  server.request(buffer, "graphdef/diff", params, function(result, client)
    for _, note in ipairs(result.notes) do
      server.say(note, vim.log.levels.WARN)
    end
    local items = vim.tbl_map(function(change)
      return quickfix_item(change, buffer, client.offset_encoding)
    end, result.changes)
    vim.fn.setqflist({}, " ", { title = title, items = items })
    if #items == 0 then
      server.say("no changes")
    else
      vim.cmd("botright copen")
    end
  end)
end
