local M = {}

---@class graphdef.Options
---@field path? string The graphdef-ls program, if it is not on PATH.
---@field settings? table Settings with the keys of graphdef-ls.toml. They override that file.

--- Enables the server for protobuf text-format buffers, and opens binary graph files as text.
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
    -- The settings are also sent at initialization, so that they apply to the first diagnostics.
    init_options = options.settings,
  })
  local group = vim.api.nvim_create_augroup("graphdef", {})
  vim.api.nvim_create_autocmd("BufReadCmd", {
    group = group,
    pattern = [[*.\c{pb,meta,binpb}]],
    nested = true,
    callback = function(event)
      require("graphdef.binary").read(event)
    end,
  })
  -- This autocommand is defined early, so that it runs before Neovim's own, which expands the snippet.
  vim.api.nvim_create_autocmd("CompleteDone", {
    group = group,
    callback = require("graphdef.completion").drop_closing_quote,
  })
  vim.lsp.enable("graphdef")
end

return M
