# Completions for t9 in fish. t9 itself says what fits.

function __t9_complete
    set -l typed (commandline --tokenize --current-process --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~' $HOME -- $typed[1])
    set --erase typed[1]
    set -l lines ($program --complete $typed "$current" 2>/dev/null)
    or return

    set -l head (string split \t -- $lines[1])
    set --erase lines[1]
    set -l stem (string sub --start (math (string length -- "$head[2]") + 1) -- "$current")
    switch $head[1]
        case files
            # Fish completes the arguments of an unknown command as files.
            set lines (complete --do-complete "__t9_files $stem")
        case directories
            set lines (__fish_complete_directories "$stem" '')
    end
    string join \n -- "$head[2]"$lines
end

complete --command t9 --no-files --arguments '(__t9_complete)'
