---@type vim.lsp.Config
return {
  cmd = { "graphdef-ls", "--stdio" },
  filetypes = { "pbtxt" },
  root_markers = { "graphdef-ls.toml", ".git" },
}
