function __terrace_commands
    terrace --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p'
end

function __terrace_flags
    set -l command (commandline -opc)[2]
    begin
        terrace $command --help
        terrace $command --list-passes </dev/null
    end 2>/dev/null | sed -n 's/^ *\(--*[a-z][a-z0-9-]*\).*/\1/p'
end

complete -c terrace -n __fish_use_subcommand -f -a '(__terrace_commands)'
complete -c terrace -n 'not __fish_use_subcommand; and string match -q -- "-*" (commandline -ct)' -a '(__terrace_flags)'
