-- Usage: nvim --headless --clean -l scenarios.lua REPOSITORY SERVER, in an empty folder.
local plugin = arg[1] .. "/editors/neovim"
vim.opt.runtimepath:append(plugin)
vim.cmd.runtime("plugin/graphdef.lua")
require("graphdef").setup({ path = arg[2], settings = { external = { "elsewhere" } } })

local T = 'attr { key: "T" value { type: DT_FLOAT } }'
local GRAPH = {
  'node { name: "image" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }',
  'node { name: "copy" op: "Identity" input: "image" device: "/cpu:0" ' .. T .. " }",
  'node { name: "scope/relu" op: "Relu" input: "copy" ' .. T .. " }",
  "library { function {",
  '  signature { name: "Negate" input_arg { name: "x" type: DT_FLOAT }',
  '              output_arg { name: "y" type: DT_FLOAT } output_arg { name: "z" type: DT_FLOAT } }',
  '  node_def { name: "neg" op: "Neg" input: "x" ' .. T .. " }",
  '  ret { key: "y" value: "neg:y:0" } ret { key: "z" value: "neg:y:0" }',
  "} }",
}

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

local function has(haystack, needle)
  return haystack:find(needle, 1, true) ~= nil
end

local function await(what, condition)
  if not vim.wait(60000, condition, 10) then
    local state = { messages = messages, diagnostics = vim.diagnostic.get(0), text = text() }
    error(("never saw %s in %s"):format(what, vim.inspect(state)), 2)
  end
end

local function await_text(present, absent)
  await(present, function()
    return has(text(), present) and not (absent and has(text(), absent))
  end)
end

local function await_message(needle)
  await(needle, function()
    return has(table.concat(messages, "\n"), needle)
  end)
end

local function await_codes(...)
  local expected = { ... }
  await("the findings " .. vim.inspect(expected), function()
    local found = vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
    return vim.deep_equal(expected, vim.iter(found):map(function(item)
      return item.code
    end):totable())
  end)
end

local function await_server()
  await("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "graphdef" }) == 1
  end)
end

local function move_to(needle)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. needle, "c") > 0, needle)
end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), "mtx", false)
end

local function choose(needle)
  vim.ui.select = function(items, options, on_choice)
    on_choice(assert(vim.iter(items):find(function(item)
      return has(options.format_item(item), needle)
    end)))
  end
end

local function await_quickfix()
  await("the quickfix window", function()
    return vim.bo.buftype == "quickfix"
  end)
  return vim.fn.getqflist()
end

local scenarios = {}

function scenarios.diagnostic_comes_and_goes()
  vim.cmd([[2s/"image"/"imgae"/]])
  await_codes("unknown-input")
  local found = vim.diagnostic.get(0)[1]
  assert(has(GRAPH[2]:sub(found.col + 1, found.end_col), "image") and found.lnum == 1)
  vim.cmd([[2s/imgae/scope\/relu/]])
  await_codes("cycle")
  vim.cmd([[2s/scope\/relu/elsewhere/]])
  await_codes()
end

function scenarios.hover()
  move_to('input: "\\zscopy')
  keys("K")
  await("the hover window", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local shown = text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
  assert(has(shown, '{{node copy}} = Identity[T=DT_FLOAT, _device="/cpu:0"](image)'), shown)
end

function scenarios.definition()
  move_to('input: "\\zsimage')
  vim.lsp.buf.definition()
  await("the cursor on the definition", function()
    return vim.fn.line(".") == 1 and vim.fn.expand("<cword>") == "image"
  end)
end

function scenarios.completion()
  vim.cmd([[3s/"copy"/"im"/]])
  move_to('input: "im\\zs"')
  vim.o.completeopt = "menu"
  -- Insert mode must last until the completion has arrived.
  vim.keymap.set("i", "<F2>", function()
    await_text('op: "Relu" input: "image"')
  end)
  keys("i<C-x><C-o><F2><Esc>")
  await_text('op: "Relu" input: "image"')
end

function scenarios.op_snippet_between_quotes()
  vim.fn.append(0, { "node {", '  name: "é" op: "Softsi" # "a comment"', "}" })
  move_to('Softsi\\zs"')
  vim.o.completeopt = "menuone"
  vim.keymap.set("i", "<F2>", function()
    await("the menu", function()
      return vim.fn.pumvisible() == 1
    end)
  end)
  keys("i<C-x><C-o><F2><C-y>")
  await_text('op: "Softsign"\n  input: "features"\n  attr { key: "T"')
  await_text('} } # "a comment"')
  vim.snippet.stop()
  keys("<Esc>")
end

function scenarios.indent()
  vim.cmd("%delete")
  keys('inode { # }<CR>name: "{"<CR>attr {<CR>value { i: 1 }<CR>}<CR>}<Esc>')
  assert(text() == 'node { # }\n  name: "{"\n  attr {\n    value { i: 1 }\n  }\n}', text())
end

function scenarios.rename()
  move_to("copy")
  vim.lsp.buf.rename("twin")
  await_text('input: "twin"', "copy")
end

function scenarios.quick_fix()
  vim.cmd([[2s/"image"/"imgae"/]])
  await_codes("unknown-input")
  move_to("imgae")
  choose('"image"')
  keys("gra")
  await_text(GRAPH[2])
  await_codes()
end

function scenarios.fix_all()
  vim.cmd([[3s/input: "copy"/input: "^image" &/]])
  await_codes("control-input-order")
  vim.cmd("Graphdef fix")
  await_text('input: "copy" input: "^image"')
end

function scenarios.query()
  vim.cmd("Graphdef query Relu(Identity(_))")
  local items = await_quickfix()
  assert(#items == 1 and items[1].lnum == 3 and has(items[1].text, "{{node scope/relu}}"))
end

function scenarios.diff()
  vim.system({ "sh", "-ec", "git init -q; git add diff.pbtxt; git -c user.name=n -c user.email=n@example.com commit -qm first" }):wait()
  vim.cmd("3s/Relu/Tanh/")
  for _, command in ipairs({ "Graphdef diff", "Graphdef diff diff.pbtxt" }) do
    vim.fn.setqflist({}, "f")
    vim.cmd(command)
    local items = await_quickfix()
    assert(#items == 1 and items[1].lnum == 3 and has(items[1].text, "op Relu -> Tanh"))
    vim.cmd.cclose()
  end
  vim.fn.delete(".git", "rf")
end

function scenarios.locate()
  vim.fn.writefile({ "InvalidArgumentError: no good", "\t [[{{node copy}}]]" }, "error.log")
  vim.cmd("Graphdef locate error.log")
  assert(await_quickfix()[1].lnum == 2)
end

function scenarios.view()
  move_to("copy")
  vim.cmd("Graphdef view picture.dot")
  await_message("wrote picture.dot")
  assert(has(table.concat(vim.fn.readfile("picture.dot")), "copy"))
end

function scenarios.view_opens_the_explorer()
  move_to("copy")
  local opened
  vim.ui.open = function(path)
    opened = path
    return {}
  end
  vim.cmd("Graphdef view")
  await("the browser", function()
    return opened ~= nil
  end)
  assert(vim.endswith(opened, ".html") and has(table.concat(vim.fn.readfile(opened)), '"node":"copy"'))
end

function scenarios.view_reads_the_configuration_above_the_file()
  vim.fn.mkdir("project")
  vim.fn.writefile({ 'kind = "foreign"' }, "project/graphdef-ls.toml")
  vim.cmd("silent saveas project/graph.pbtxt")
  vim.cmd("Graphdef view picture.dot")
  await_message("not a TensorFlow graph")
end

for command, change in pairs({
  ["rename-scope scope layer"] = { "layer/relu", "scope/" },
  ["bypass copy"] = { 'op: "Relu" input: "image"', "Identity" },
  ["bypass-matches Identity(Placeholder)"] = { 'op: "Relu" input: "image"', "Identity" },
  ["extract scope/relu --inputs=copy"] = { "Placeholder", "image" },
  ["extract --inputs copy --outputs scope/relu"] = { "Placeholder", "image" },
  ["rename neg minus --function=Negate"] = { "minus:y:0", '"neg' },
  ["bypass --pattern Identity"] = { 'op: "Relu" input: "image"', "Identity" },
  ["strip --devices colocations"] = { "copy", "cpu" },
  ["replace-input Negate x [1.5, 2.5]"] = { "1.5", "input_arg" },
  ["set-shape image=-1,77"] = { "size: 77" },
  ["set-input image=2.5"] = { "2.5", "Placeholder" },
  ["optimize --skip=inline"] = { "scope/relu", "Identity" },
  ["strip devices"] = { "copy", "cpu" },
  ["replace-input Negate x 2.5"] = { "2.5", "input_arg" },
  ["remove-outputs Negate z"] = { 'key: "y"', '"z"' },
}) do
  scenarios[command] = function()
    vim.cmd("Graphdef " .. command)
    await_text(change[1], change[2])
  end
end

function scenarios.sort()
  vim.cmd("1move 3")
  vim.cmd("Graphdef sort")
  await_text(GRAPH[1] .. "\n" .. GRAPH[2])
end

function scenarios.function_body_and_back()
  local origin = vim.api.nvim_get_current_buf()
  vim.cmd("Graphdef function-body Negate")
  await_text("_Retval")
  vim.cmd([[%s/"Neg"/"Abs"/]])
  vim.cmd("Graphdef swap-body")
  await("the new body", function()
    return has(text(origin), '"Abs"')
  end)
end

function scenarios.refusals_are_shown()
  vim.cmd("Graphdef bypass nowhere")
  await_message("nowhere")
  vim.cmd("Graphdef extract")
  await_message("usage: :Graphdef extract OUTPUT")
  vim.cmd("Graphdef sort --backwards")
  await_message("usage: :Graphdef sort")
end

function scenarios.a_refactor_shows_a_diff_or_writes_a_file()
  local graph = vim.api.nvim_get_current_buf()
  vim.cmd("Graphdef rename copy twin --output=twin.pbtxt")
  await_message("wrote twin.pbtxt")
  assert(has(vim.fn.readfile("twin.pbtxt")[2], '"twin"'))
  vim.cmd("Graphdef rename copy twin --diff")
  await_text('+node { name: "twin"')
  assert(not has(text(graph), "twin"))
end

function scenarios.freeze_needs_an_output()
  vim.cmd("edit trained/saved_model.pb")
  await_server()
  vim.cmd("Graphdef freeze --outputs=read")
  await_message("name the file to write with --output=OUT")
  vim.cmd("Graphdef freeze --outputs=read --output=lean.pb")
  await_message("wrote lean.pb")
  await_message("froze 1 variable")
end

function scenarios.package()
  vim.cmd("Graphdef package --output=served")
  await_message("wrote served")
  assert(has(vim.fn.readblob("served/saved_model.pb"), "serving_default"))
end

function scenarios.merge()
  vim.fn.writefile({ GRAPH[1], GRAPH[2] }, "second.pbtxt")
  vim.cmd("Graphdef merge second.pbtxt --connect=scope/relu=image --prefix=head")
  await_text('"head/copy"', "head/image")
end

function scenarios.a_bang_forces_an_edit()
  vim.fn.append(1, 'node { name: "count" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }')
  vim.cmd("Graphdef rewire copy count")
  await_message("`:Graphdef!` makes the edit")
  vim.cmd("Graphdef! rewire copy count")
  await_text('input: "count"')
end

function scenarios.inspect_reads_the_unsaved_text()
  vim.cmd([[%s/"image"/"photo"/]])
  vim.cmd("Graphdef inspect tensors --format json")
  await_text('"photo:0"')
end

function scenarios.convert_and_export()
  vim.cmd("Graphdef convert converted.pb")
  await_message("convert is done")
  assert(has(vim.fn.readblob("converted.pb"), "\5image"))
  vim.cmd("Graphdef export body.dot --function Negate")
  await_message("view is done")
  assert(has(vim.fn.readblob("body.dot"), "neg"))
end

function scenarios.cancel_stops_a_refactor()
  vim.cmd("1move 3")
  local before = text()
  local process = vim.api.nvim_get_proc_children(vim.fn.getpid())
  assert(#process == 1)
  vim.uv.kill(process[1], "sigstop") -- A paused server stands for work that takes long.
  vim.cmd("Graphdef sort")
  pcall(await_message, "still working")
  vim.cmd("Graphdef cancel")
  vim.uv.kill(process[1], "sigcont")
  await_message("still working")
  local graph = vim.api.nvim_get_current_buf()
  vim.cmd("Graphdef query scope/relu")
  assert(await_quickfix()[1].lnum == 2 and text(graph) == before)
end

function scenarios.restart_after_a_crash()
  local process = vim.api.nvim_get_proc_children(vim.fn.getpid())
  assert(#process == 1)
  vim.uv.kill(process[1], "sigkill")
  await_message("graphs are not being checked")
  vim.cmd("Graphdef restart")
  vim.cmd([[2s/"image"/"imgae"/]])
  await_codes("unknown-input")
end

function scenarios.subcommands_come_from_the_server()
  for line, expected in pairs({
    ["strip dev"] = { "devices" },
    ["sort --"] = { "--diff", "--force", "--output=" },
    ["extract sc"] = { "scope/relu" },
    ["extract a --inputs=copy,im"] = { "--inputs=copy,image" },
    ["replace-input Negate x"] = { "x" },
    ["rename --function=Negate n"] = { "neg" },
    ["inspect ten"] = { "tensors" },
    ["inspect node co"] = { "copy" },
    ["inspect tensors --function="] = { "--function=Negate" },
    ["rename a b --what=s"] = { "--what=scope" },
    ["fix-"] = { "fix-ref-ops" },
    ["mend"] = {},
  }) do
    assert(vim.deep_equal(vim.fn.getcompletion("Graphdef " .. line, "cmdline"), expected), line)
  end
  vim.cmd("Graphdef")
  await_message(":Graphdef remove-outputs FUNCTION OUTPUT...\n    Remove outputs of a function")
end

for _, name in ipairs({ "fix-ref-ops", "mend-ref-ops" }) do
  scenarios[name] = function()
    vim.cmd([[2s/"Identity"/"RefIdentity"/]])
    vim.cmd("Graphdef " .. name)
    await_text('"Identity"', "RefIdentity")
  end
end

function scenarios.standard_extensions_of_protobuf()
  for _, path in ipairs({ "graph.txtpb", "graph.textproto" }) do
    vim.fn.writefile({ 'node { name: "a" op: "NoOp" input: "^b" }' }, path)
    vim.cmd("silent edit " .. path)
    await_codes("unknown-input")
  end
end

function scenarios.capital_extension_and_crlf()
  vim.fn.writefile({ 'node{name:"a" op:"NoOp" input:"^b"}\r' }, "SAVED.PBTXT")
  vim.cmd("silent edit SAVED.PBTXT")
  await("the finding", function()
    return #vim.diagnostic.get(0) == 1
  end)
  vim.lsp.buf.format({ timeout_ms = 120000 })
  vim.cmd("silent write")
  assert(vim.fn.readblob("SAVED.PBTXT") == 'node { name: "a" op: "NoOp" input: "^b" }\r\n')
end

function scenarios.strip_asks_before_it_removes_a_possible_output()
  vim.cmd("silent edit " .. arg[1] .. "/examples/training.pbtxt")
  await_server()
  local prompts = {}
  for _, answer in ipairs({ "Cancel", "Apply" }) do
    vim.ui.select = function(items, options, on_choice)
      assert(has(text(), '"probabilities"'))
      table.insert(prompts, options.prompt)
      on_choice(vim.iter(items):find(function(item)
        return item.title == answer
      end))
    end
    local asked = #prompts
    vim.cmd("Graphdef strip unused-nodes")
    await("the question", function()
      return #prompts > asked
    end)
  end
  await_text("node", '"probabilities"')
  assert(has(prompts[1], '"probabilities"'), prompts[1])
end

local function bytes(path)
  return vim.fn.readblob(path)
end

--- Opens a copy of frozen.pb under the given name, and returns its bytes.
local function edit_binary(path)
  assert(vim.uv.fs_copyfile("frozen.pb", path))
  vim.cmd("silent edit " .. path)
  await_server()
  -- The server holds the file only once it has handled didOpen, which a reply proves.
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  assert(vim.lsp.buf_request_sync(0, "textDocument/documentSymbol", params, 60000))
  return bytes(path)
end

--- Replaces `path` as an exporter does, with a model of the same size and other weights.
local function export(path)
  assert(vim.uv.fs_copyfile("retrained.bin", "next") and os.rename("next", path))
end

function scenarios.binary_is_edited_and_saved()
  local original = edit_binary("saved.pb")
  assert(#text() < 1000 and has(text(), "folded_") and not vim.bo.modified, text())
  vim.cmd([[%s/input: "image"/input: "imgae"/]])
  await_codes("unknown-input")
  vim.cmd("silent undo | Graphdef rename image photograph")
  await_text('input: "photograph"')
  vim.cmd("silent write")
  assert(not vim.bo.modified and has(bytes("saved.pb"), "photograph"))
  vim.cmd("silent undo | silent write")
  assert(bytes("saved.pb") == original)
  await_codes()
  vim.cmd("Graphdef! view binary.dot")
  await_message("wrote binary.dot")
  assert(has(bytes("binary.dot"), "float[300000]"))
end

function scenarios.binary_that_is_edited_during_a_save_stays_modified()
  local original = edit_binary("busy.pb")
  vim.schedule(function() -- as the reply to an earlier request would
    vim.cmd([[%s/"Mul"/"Add"/]])
  end)
  vim.cmd("silent write")
  assert(has(text(), '"Add"') and bytes("busy.pb") == original)
  assert(vim.bo.modified, "the edit counts as saved")
  vim.cmd("silent write")
  assert(not vim.bo.modified and bytes("busy.pb") == original:gsub("Mul", "Add"))
end

function scenarios.binary_with_a_syntax_error_is_not_saved()
  local original = edit_binary("unparsable.pb")
  vim.cmd("2s/name/nmae/")
  local windows = #vim.api.nvim_list_wins()
  vim.cmd("split | wq")
  await_message("not written: line 2")
  assert(#vim.api.nvim_list_wins() == windows + 1, ":wq closed the window")
  assert(vim.bo.modified and has(text(), "nmae") and bytes("unparsable.pb") == original)
end

function scenarios.binary_that_changed_on_disk_is_saved_only_by_force()
  local original = edit_binary("conflict.pb")
  vim.cmd([[%s/"Mul"/"Add"/]])
  export("conflict.pb")
  await_message("conflict.pb has changed on disk")
  vim.cmd("write")
  await_message("not written: it changed on disk")
  assert(vim.bo.modified and has(text(), '"Add"') and bytes("conflict.pb") == bytes("retrained.bin"))
  vim.cmd("silent write!")
  assert(not vim.bo.modified and bytes("conflict.pb") == original:gsub("Mul", "Add"), vim.inspect(messages))
end

function scenarios.binary_follows_a_new_export()
  edit_binary("followed.pb")
  export("followed.pb")
  await_text('"result"', '"scaled"')
  assert(not vim.bo.modified)
  vim.cmd("silent write")
  assert(#messages == 0 and bytes("followed.pb") == bytes("retrained.bin"), messages[1])
end

function scenarios.binary_can_be_saved_after_a_restart_of_the_server()
  local original = edit_binary("restarted.pb")
  vim.cmd([[%s/"Mul"/"Add"/ | silent write]])
  local before = text()
  vim.lsp.get_clients({ bufnr = 0 })[1]:stop()
  await("the end of the server", function()
    return #vim.lsp.get_clients({ name = "graphdef" }) == 0
  end)
  vim.bo.filetype = "pbtxt"
  await("handles that name the saved file", function()
    return text() ~= before
  end)
  vim.cmd([[%s/"Add"/"Mul"/ | silent write]])
  assert(bytes("restarted.pb") == original)
end

function scenarios.binary_is_saved_under_other_names()
  local original = edit_binary("first.pb")
  vim.cmd("silent write full.pbtxt | silent saveas second.pb")
  assert(#bytes("full.pbtxt") > #original and bytes("second.pb") == original)
  local before = text()
  await("the text of the new file", function()
    return text() ~= before
  end)
  vim.cmd([[%s/"Mul"/"Add"/ | silent write]])
  assert(bytes("second.pb") == original:gsub("Mul", "Add") and bytes("first.pb") == original)
end

function scenarios.binary_saved_model_shows_the_findings_of_its_folder()
  vim.cmd("silent edit exported/saved_model.pb")
  await_codes("unreadable-checkpoint")
end

function scenarios.binary_name_of_another_program_opens_as_usual()
  for _, path in ipairs({ "foreign.pb", "unity.meta" }) do
    local original = bytes(path)
    vim.cmd("silent edit ++bin " .. path)
    vim.cmd("silent bwipeout | silent edit " .. path)
    assert(vim.bo.filetype ~= "pbtxt" and not vim.bo.modified and #text() > 10, path)
    vim.cmd("silent write")
    assert(vim.startswith(bytes(path), original) and #messages == 0, path)
  end
  vim.cmd("silent edit new.pb | call setline(1, 'PureBasic') | silent write")
  assert(bytes("new.pb") == "PureBasic\n")
end

function scenarios.health()
  vim.cmd("checkhealth graphdef")
  await_text("running in", "ERROR")
end

function scenarios.help_covers_every_builtin_subcommand()
  local page = vim.fn.readfile(plugin .. "/doc/graphdef.txt")
  for name in pairs(require("graphdef.commands").builtin) do
    assert(vim.fn.match(page, [[^:Graphdef\S* ]] .. name .. [[\>]]) >= 0, name)
  end
end

local function is_selected(name)
  return vim.regex("\\v" .. (vim.env.GRAPHDEF_STEPS or ".")):match_str(name) ~= nil
end

local failures = 0
for name, scenario in vim.iter(vim.spairs(scenarios)):filter(is_selected) do
  local path = name:gsub("%W", "_") .. ".pbtxt"
  vim.fn.writefile(GRAPH, path)
  vim.cmd("silent! tabonly! | new | silent only! | silent edit " .. path)
  await_server()
  messages = {}
  local passed, reason = xpcall(scenario, debug.traceback)
  io.write(passed and "ok      " or "FAILED  ", name, passed and "" or ": " .. reason, "\n")
  failures = failures + (passed and 0 or 1)
end
io.write(failures == 0 and "all scenarios passed\n" or "")
os.exit(failures == 0 and 0 or 1)
