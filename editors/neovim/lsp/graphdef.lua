---@type vim.lsp.Config
return {
  cmd = { "graphdef-ls", "--stdio" },
  filetypes = { "pbtxt" },
  root_markers = { "graphdef-ls.toml", ".git" },
  -- The server's messages name these in place of the commands of the command line.
  capabilities = {
    experimental = {
      graphdefCommands = {
        edit = ":Graphdef {}",
        view = ":Graphdef view",
        inspect = ":Graphdef inspect {}",
        convert = ":Graphdef convert",
      },
    },
  },
  on_exit = function(status, signal)
    -- Neovim itself stops a server with SIGTERM.
    if status ~= 0 or (signal ~= 0 and signal ~= vim.uv.constants.SIGTERM) then
      vim.schedule(function()
        local text = "the server has stopped, so graphs are not being checked; run :Graphdef restart"
        require("graphdef.server").say(text, vim.log.levels.ERROR)
      end)
    end
  end,
  on_attach = function(client, buffer)
    -- Before Neovim 0.12, CTRL-X CTRL-O expands snippets only if LSP completion is enabled.
    if vim.fn.has("nvim-0.12") == 0 then
      vim.lsp.completion.enable(true, client.id, buffer)
    end
  end,
}
