#!/bin/sh
# Fails if object files use each other's symbols in a circle. The arguments are the object files.
set -eu
nm -A -g "$@" | awk '
    { file = $1; sub(/\.o:.*/, ".c", file); sub(/.*\/src\//, "src/", file) }
    $(NF - 1) == "U" { used[file, $NF] = 1; next }
    { home[$NF] = file }
    END { for (pair in used) { split(pair, part, SUBSEP); if (part[2] in home) print part[1], home[part[2]] } }
' | sort -u | tsort >/dev/null
