#!/bin/sh
# Checks the shape of the source: layers, libraries, opening comments and type names.
set -eu
status=0
complain() {
    echo "layers: $1; see src/README.md" >&2
    status=1
}
forbid() { # PATTERN, then folders
    pattern=$1
    shift
    if grep -rnE "$pattern" "$@"; then complain "not allowed there"; fi
}

layers="base io trace meaning query formats recording analysis table views sql render ui cli"
libraries="io:zlib io:lzma io:zstd meaning:pcre2 formats,sql:sqlite3 ui:curses ui:term"
later=$layers
for layer in $layers; do
    later=${later#"$layer"}
    later=${later# }
    set -- "src/$layer" "include/gpuscope/$layer"
    [ -z "$later" ] || forbid "#include \"(gpuscope|\\.\\.)/($(echo "$later" | tr ' ' '|'))/" "$@"
    for library in $libraries; do
        case ",${library%:*}," in *",$layer,"*) ;; *) forbid "#include <${library#*:}\\.h>" "$@" ;; esac
    done
    [ "$layer" = cli ] || forbid '[^_a-z](exit|printf|perror)\(.*;|stderr' "$@"
done
if grep -rnE '[^_a-z>.]free\(' src include | grep -v '^src/base/m'; then complain "use memory_free()"; fi
for folder in src/*/; do
    case " $layers " in *" $(basename "$folder") "*) ;; *) complain "$folder is no layer" ;; esac
done

if find src include tests -name '*.[ch]' -exec awk 'FNR == 1 && !/^\/\*/ { print FILENAME }' {} + | grep .; then
    complain "a file opens with a comment on what it is for"
fi
if grep -rhE '^(}|typedef (enum|struct) \{.*}) [A-Za-z]+;' src include | sed 's/;[^;]*$//; s/.* //' | sort | uniq -d | grep .; then
    complain "two types have one name"
fi
exit $status
