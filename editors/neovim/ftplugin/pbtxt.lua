-- Neovim has no indent rules for this filetype, so snippets would get tabs eight columns wide.
vim.bo.indentexpr = "v:lua.require'graphdef.indent'.of_line(v:lnum)"
vim.bo.indentkeys = "0},0],!^F,o,O"
local undo = "setlocal indentexpr< indentkeys<"

if not vim.list_contains({ false, 0 }, vim.g.graphdef_recommended_style) then
  vim.bo.expandtab = true
  vim.bo.shiftwidth = 2
  undo = undo .. " expandtab< shiftwidth<"
end

vim.b.undo_ftplugin = vim.b.undo_ftplugin and vim.b.undo_ftplugin .. " | " .. undo or undo
