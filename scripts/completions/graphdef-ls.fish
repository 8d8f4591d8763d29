function __graphdef_ls_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    graphdef-ls complete -- $words[2..-1] "$current" 2>/dev/null
end
complete -c graphdef-ls -a '(__graphdef_ls_candidates)'
