#!/bin/sh
# A layer may include only the layers before it, and each library belongs to one layer.
set -eu
status=0
forbid() { # PATTERN, then folders
    pattern=$1
    shift
    if grep -rnE "$pattern" "$@"; then
        echo "layers: not allowed there; see src/README.md" >&2
        status=1
    fi
}
layers="base trace query formats views ui cli"
later=$layers
for layer in $layers; do
    later=${later#"$layer"}
    later=${later# }
    folders="src/$layer include/gpuscope/$layer"
    libraries="curses|term|sqlite3|zlib|pcre2"
    case $layer in
    query) libraries="curses|term|sqlite3|zlib" ;;
    formats) libraries="curses|term|pcre2" ;;
    ui) libraries="sqlite3|zlib|pcre2" ;;
    esac
    # shellcheck disable=SC2086 # the folders are two words
    {
        [ -z "$later" ] || forbid "#include \"(gpuscope|\\.\\.)/($(echo "$later" | tr ' ' '|'))/" $folders
        forbid "#include <($libraries)\\.h>" $folders
        [ "$layer" = cli ] || forbid '[^_a-z](exit|printf|perror)\(.*;|stderr' $folders
    }
done
exit $status
