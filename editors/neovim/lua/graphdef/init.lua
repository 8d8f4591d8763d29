local M = {}

---@class graphdef.Options
---@field path? string The graphdef-ls program, if it is not on PATH.
---@field settings? table The keys of graphdef-ls.toml, which they override.

--- Starts the server for text-format files from now on.
---@param options? graphdef.Options
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    vim.notify("graphdef: needs Neovim 0.11 or later", vim.log.levels.ERROR)
    return
  end
  options = options or {}
  vim.lsp.config("graphdef", {
    cmd = options.path and { vim.fs.normalize(options.path), "--stdio" },
    settings = options.settings and { graphdef = options.settings },
    -- With these the first diagnostics already follow the settings.
    init_options = options.settings,
  })
  -- Defined now, so that it runs before the handler that Neovim adds to expand the snippet.
  vim.api.nvim_create_autocmd("CompleteDone", {
    group = vim.api.nvim_create_augroup("graphdef", {}),
    callback = require("graphdef.completion").drop_closing_quote,
  })
  vim.lsp.enable("graphdef")
end

return M
