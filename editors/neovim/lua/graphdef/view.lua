-- Draws the graph in the current buffer, which need not be saved.
local server = require("graphdef.server")

local LAYOUT_MILLISECONDS = 60 * 1000

--- Runs Graphviz to write `dot` to `output` as SVG, and then calls `on_written`.
---@param dot string
---@param output string
---@param on_written fun()
local function write_svg(dot, output, on_written)
  local options = { stdin = dot, text = true, timeout = LAYOUT_MILLISECONDS }
  vim.system({ "dot", "-Tsvg", "-o", output }, options, vim.schedule_wrap(function(result)
    if result.code == 0 then
      on_written()
    else
      server.say("Graphviz failed or took more than a minute: " .. vim.trim(result.stderr), vim.log.levels.ERROR)
    end
  end))
end

---@param path string The file to write. If empty, the explorer opens in the browser.
---@param whole boolean Whether to draw the whole graph, rather than the nodes around the cursor.
return function(path, whole)
  local output = path ~= "" and vim.fs.abspath(vim.fs.normalize(path)) or vim.fn.tempname() .. ".html"
  local extension = vim.fn.fnamemodify(output, ":e"):lower()
  if not vim.list_contains({ "html", "svg", "dot", "gv" }, extension) then
    error(("cannot tell the format of %s; end its name in .html, .svg, .dot or .gv"):format(path), 0)
  elseif extension == "svg" and vim.fn.executable("dot") == 0 then
    error("cannot run `dot`; install Graphviz for SVG, or name a .html or .dot file", 0)
  end
  local function finish()
    if path ~= "" or not vim.ui.open(output) then
      server.say("wrote " .. vim.fn.fnamemodify(output, ":."))
    end
  end
  local position = not whole and { line = vim.fn.line(".") - 1, character = 0 } or nil
  local method, params = "graphdef/view", { position = position, withCaption = true }
  if extension == "html" then
    method, params = "graphdef/explorer", { position = position, page = { title = vim.fn.expand("%:t") } }
  end
  server.request(0, method, params, function(picture)
    if not picture then
      return server.say("this buffer is not a TensorFlow graph", vim.log.levels.ERROR)
    end
    local text = extension == "html" and picture or picture.dot
    if extension == "svg" then
      write_svg(text, output, finish)
    elseif vim.fn.writefile(vim.split(text, "\n", { trimempty = true }), output) == 0 then
      finish()
    end
  end)
end
