-- Neovim's completion never replaces text after the cursor. A snippet that starts inside a string
-- brings its own closing quote, so the string's old closing quote has to be deleted here.
local M = {}

--- Handles CompleteDone. It must run before Neovim expands the snippet.
function M.drop_closing_quote()
  local chosen = vim.tbl_get(vim.v.completed_item, "user_data", "nvim", "lsp")
  local client = chosen and vim.lsp.get_client_by_id(chosen.client_id)
  if vim.v.event.reason ~= "accept" or not client or client.name ~= "graphdef" then
    return
  end
  local item = chosen.completion_item
  if item.insertTextFormat ~= vim.lsp.protocol.InsertTextFormat.Snippet then
    return
  end
  local line = vim.api.nvim_get_current_line()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local start = vim.str_byteindex(line, client.offset_encoding, item.textEdit.range.start.character, false)
  local rest, quote = line:match("^([^%s\"']*([\"']))", column + 1)
  if rest and quote == line:sub(start, start) then
    vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column + #rest, {})
  end
end

return M
