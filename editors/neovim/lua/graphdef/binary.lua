-- Edits a binary graph file as text. The server converts the file in both directions.
local server = require("graphdef.server")

local M = {}

local POLL_MILLISECONDS = 1000
local START_MILLISECONDS = 60 * 1000
local CONVERSION_MILLISECONDS = 60 * 60 * 1000 -- CTRL-C stops the wait sooner

--- The state of a buffer that shows a binary file.
---@class graphdef.BinaryView
---@field path string The file that was last read into the buffer or written from it.
---@field revision string The server's token for that file's state on disk at that time.
---@field watcher uv.uv_fs_poll_t
---@field written? boolean True if the file was written since it was last read.

---@type table<integer, graphdef.BinaryView>
local views = {}

local function group_of(buffer)
  return vim.api.nvim_create_augroup("graphdef.binary." .. buffer, {})
end

--- Returns the buffer's client, or else any other, because reading a file needs no open document.
--- Starts the server if it is not running. Returns nil if it cannot be started.
---@param buffer integer
---@return vim.lsp.Client?
local function client_for(buffer)
  local client = vim.lsp.get_clients({ bufnr = buffer, name = "graphdef" })[1]
    or vim.lsp.get_clients({ name = "graphdef" })[1]
  if client and not client:is_stopped() then
    return client
  end
  local config = vim.deepcopy(vim.lsp.config.graphdef)
  if type(config.root_dir) ~= "string" then
    config.root_dir = vim.fs.root(buffer, config.root_markers)
  end
  local id = vim.lsp.start(config, { bufnr = buffer, attach = false, silent = true })
  client = id and vim.lsp.get_client_by_id(id)
  if client then
    vim.wait(START_MILLISECONDS, function()
      return client.initialized or client:is_stopped()
    end, 5)
  end
  return client and client.initialized and client or nil
end

--- Sends a request and waits for it. Returns its result, or nil and the reason for the failure.
---@param client vim.lsp.Client
---@param buffer integer
---@param method string
---@param params table
---@return table? result
---@return string? reason
local function request(client, buffer, method, params)
  local reply
  client:request(method, params, function(failure, result)
    reply = { failure = failure, result = result }
  end, buffer)
  vim.wait(CONVERSION_MILLISECONDS, function()
    return reply ~= nil or client:is_stopped()
  end, 5)
  if not reply then
    return nil, "the server did not answer"
  end
  return reply.result, reply.failure and reply.failure.message
end

--- Replaces the buffer's text and clears its undo history, whose handles name an older file.
---@param buffer integer
---@param text string
local function set_text(buffer, text)
  local options = vim.bo[buffer]
  local undolevels, modifiable, readonly = options.undolevels, options.modifiable, options.readonly
  options.undolevels, options.modifiable, options.readonly = -1, true, false
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\n", { plain = true, trimempty = true }))
  options.undolevels, options.modifiable, options.readonly = undolevels, modifiable, readonly
  options.modified = false
end

--- Shows the file's current content, unless the buffer has changes or already shows it.
---@param buffer integer
---@param always? boolean Whether to read the file even if its revision is the same.
local function follow(buffer, always)
  local view = views[buffer]
  local client = view and client_for(buffer)
  if not client then
    return
  end
  local params = { uri = vim.uri_from_fname(view.path), unlessRevision = not always and view.revision or nil }
  local revision = view.revision
  client:request("graphdef/readBinary", params, function(failure, file)
    if views[buffer] ~= view or view.revision ~= revision or (file and not file.text) then
      return
    end
    local name = vim.fn.fnamemodify(view.path, ":~:.")
    if not file then
      server.say(failure and failure.message or name .. " is no longer a binary graph", vim.log.levels.WARN)
    elseif vim.bo[buffer].modified then
      server.say(name .. " has changed on disk; :edit! loads it and discards your changes", vim.log.levels.WARN)
    else
      set_text(buffer, file.text)
      view.revision, view.written = file.revision, false
    end
  end, buffer)
end

---@param buffer integer
local function forget(buffer)
  if views[buffer] then
    views[buffer].watcher:close()
    views[buffer] = nil
    vim.api.nvim_del_augroup_by_id(group_of(buffer))
  end
end

---@param buffer integer
local function watch(buffer)
  local view = views[buffer]
  view.watcher:stop()
  -- Polling, unlike a file system event, survives an exporter that removes the whole folder first.
  view.watcher:start(view.path, POLL_MILLISECONDS, function(is_missing)
    if not is_missing then
      vim.schedule(function()
        follow(buffer)
      end)
    end
  end)
end

--- Handles BufWriteCmd. After a failure the buffer stays modified, so `:wq` does not quit.
local function write(event)
  local buffer, view = event.buf, views[event.buf]
  local path = vim.fn.fnamemodify(event.match, ":p")
  local client = client_for(buffer)
  if not client then
    return server.say("not written: the server is not running; see :checkhealth graphdef", vim.log.levels.ERROR)
  end
  vim.cmd("doautocmd <nomodeline> BufWritePre " .. vim.fn.fnameescape(path))
  local changedtick = vim.b[buffer].changedtick
  local result, reason = request(client, buffer, "graphdef/writeBinary", {
    uri = vim.uri_from_fname(path),
    text = server.text_of(buffer),
    revision = path == view.path and vim.v.cmdbang == 0 and view.revision or nil,
  })
  if not result then
    return server.say(reason, vim.log.levels.ERROR)
  end
  if path == view.path then
    view.revision, view.written = result.revision, true
  end
  -- The reply to an earlier request, such as a rename, may have edited the buffer during the wait.
  if path == vim.api.nvim_buf_get_name(buffer) and vim.b[buffer].changedtick == changedtick then
    vim.bo[buffer].modified = false
    if path ~= view.path then -- `:saveas` has renamed the buffer, so load the new file
      vim.schedule(function()
        vim.api.nvim_buf_call(buffer, vim.cmd.edit)
      end)
    end
  end
  vim.api.nvim_echo({ { ('"%s" written'):format(vim.fn.fnamemodify(path, ":~:.")) } }, false, {})
  vim.cmd("doautocmd <nomodeline> BufWritePost " .. vim.fn.fnameescape(path))
end

--- Loads the current buffer's file as Neovim would without this plugin.
local function read_as_usual()
  local ignored = vim.o.eventignore
  vim.opt.eventignore:append("BufReadCmd")
  local succeeded, reason = pcall(vim.cmd, "keepalt edit! " .. vim.v.cmdarg)
  vim.o.eventignore = ignored
  assert(succeeded, reason)
end

--- Handles BufReadCmd.
function M.read(event)
  local buffer, path = event.buf, vim.api.nvim_buf_get_name(event.buf)
  forget(buffer)
  local client = not vim.bo[buffer].binary and vim.fn.filereadable(path) == 1 and client_for(buffer)
  local file, reason
  if client then
    file, reason = request(client, buffer, "graphdef/readBinary", { uri = vim.uri_from_fname(path) })
  end
  if not file then
    read_as_usual()
    return reason and server.say(reason, vim.log.levels.WARN)
  end

  views[buffer] = { path = path, revision = file.revision, watcher = assert(vim.uv.new_fs_poll()) }
  local group = group_of(buffer)
  local function on(name, callback)
    vim.api.nvim_create_autocmd(name, { group = group, buffer = buffer, nested = true, callback = callback })
  end
  on("BufWriteCmd", write)
  on("BufUnload", function()
    forget(buffer)
  end)
  -- After a write, only the running server still has the file that the buffer's handles name.
  on("LspAttach", function()
    if views[buffer].written and not vim.bo[buffer].modified then
      follow(buffer, true)
    end
  end)
  set_text(buffer, file.text)
  watch(buffer)
  vim.bo[buffer].filetype = "pbtxt"
end

return M
