-- :checkhealth graphdef
local M = {}

local function check_program()
  local program = require("graphdef.server").program()
  if vim.fn.executable(program) == 0 then
    vim.health.error(program .. " was not found", {
      "Put graphdef-ls on PATH, or name it: require('graphdef').setup({ path = '...' })",
    })
    return
  end
  local result = vim.system({ program, "--version" }, { text = true }):wait()
  if result.code == 0 then
    vim.health.ok(("%s: %s"):format(vim.fn.exepath(program), vim.trim(result.stdout)))
  else
    vim.health.error(program .. " does not run: " .. vim.trim(result.stderr))
  end
end

local function check_clients()
  local clients = vim.lsp.get_clients({ name = "graphdef" })
  for _, client in ipairs(clients) do
    local root = client.root_dir or "no workspace"
    vim.health.ok(("running in %s; buffers: %d"):format(root, vim.tbl_count(client.attached_buffers)))
  end
  if #clients == 0 then
    vim.health.info("not running: it starts with the first pbtxt buffer after require('graphdef').setup()")
  end
end

function M.check()
  vim.health.start("graphdef")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("Neovim 0.11 or later is needed")
    return
  end
  check_program()
  check_clients()
  if vim.fn.executable("dot") == 1 then
    vim.health.ok("Graphviz is installed")
  else
    vim.health.warn("Graphviz's dot was not found, so :Graphdef view cannot write SVG files")
  end
end

return M
