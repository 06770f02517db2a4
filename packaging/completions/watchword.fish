# The program says what may follow. Where it offers nothing, a file's name does.
function __watchword_offers
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    command $words[1] __complete $words[2..] "$current" 2>/dev/null | string match -e ''
end
complete -c watchword -n '__watchword_offers >/dev/null' -f -a '(__watchword_offers)'
