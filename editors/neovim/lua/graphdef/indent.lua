-- The 'indentexpr' of text-format files.
local M = {}

--- Returns the text of line `number` without its strings and its comment.
---@param number integer
---@return string
local function code_of(number)
  local line = vim.fn.getline(number):gsub("\\.", ""):gsub("([\"']).-%1", ""):gsub("#.*", "")
  return line
end

---@param number integer
---@return integer
function M.of_line(number)
  local above = vim.fn.prevnonblank(number - 1)
  if above == 0 then
    return 0
  end
  local opens = code_of(above):find("[{%[<]%s*$") and 1 or 0
  local closes = code_of(number):find("^%s*[}%]>]") and 1 or 0
  return math.max(0, vim.fn.indent(above) + (opens - closes) * vim.fn.shiftwidth())
end

return M
