-- Neovim detects the extension .pbtxt only in lower case.
vim.filetype.add({ extension = { PBTXT = "pbtxt" } })

vim.api.nvim_create_user_command("Graphdef", function(call)
  require("graphdef.commands").run(call.args, call.bang)
end, {
  nargs = "*",
  bang = true,
  desc = "Draw, search or refactor a TensorFlow graph",
  complete = function(lead, line)
    return require("graphdef.commands").complete(lead, line)
  end,
})
