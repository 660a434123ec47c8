#!/bin/sh
# Usage: run.sh DIRECTORY COUNT SECONDS PROGRAM... <MUTANTS
# Applies the first COUNT mutants that change the compiled code, one at a time, to a copy of the tree
# in DIRECTORY, and lists in DIRECTORY/missed those that no case of the test programs catches.
# A mutant meets the cases that reach its line and take no more than SECONDS, the quickest and most
# successful first.
set -eu
mkdir -p "$1/tree" "$1/reach"
work=$(cd "$1" && pwd) count=$2 longest=$3
shift 3
programs=$*
cat >"$work/mutants"
source=$PWD
folders=$(sed 's|/[^/]*\.c:.*||' "$work/mutants" | sort -u)
: "${folders:?there are no mutants}"
linker=
if command -v ld.lld >/dev/null; then linker=-fuse-ld=lld; fi

build() { # more flags, then targets
    flags=$1
    shift
    MAKEFLAGS='' make -s BUILD=build CFLAGS="-O1 $flags" LDFLAGS="$linker" \
        TEST_EXTRAS=tests/mutate/one_case.c "$@" >"$work/build.log" 2>&1
}

build_all() { # more flags
    # shellcheck disable=SC2046,SC2086
    build "$1" build/gpuscope build/gpuscope-faulty $(printf 'build/%s_test ' $programs) ||
        { cat "$work/build.log" && exit 1; }
}

rebuild_folders() { # more flags
    for each in $folders; do touch "$each"/*.c; done
    build_all "$1"
}

# A mutant may loop, and allocate or write as it does.
passes() { # PROGRAM CASE SECONDS
    (
        # shellcheck disable=SC3045
        ulimit -c 0 && ulimit -v 4000000 && ulimit -f 2000000
        PATH=$PWD/build:$PATH SOURCE=$PWD TEST_CASE=$2 timeout -k 1 "$3" "build/$1_test"
        exit $?
    ) </dev/null >"$work/test.log" 2>&1
}

# Files that are the same keep their times, so that the last build still serves.
copy_tree() {
    find Makefile README.md include man src tests -type f | sort >"$work/listed"
    while read -r file; do
        cmp -s "$file" "$work/tree/$file" ||
            { mkdir -p "$work/tree/$(dirname "$file")" && cp "$file" "$work/tree/$file"; }
    done <"$work/listed"
    cd "$work/tree"
    find . -path ./build -prune -o -type f -print | cut -c3- | sort | comm -23 - "$work/listed" |
        while read -r file; do rm "$file"; done
}

# Prints "PROGRAM CASE MILLISECONDS FILE", and then the lines that it does not run, for each file
# that a case runs.
measure() { # PROGRAM
    sed -n 's/^TEST(\(.*\))$/\1/p' "tests/unit/$1_test.c" | while read -r name; do
        find build/src -name '*.gcda' -exec rm {} +
        start=$(date +%s%N)
        if ! passes "$1" "$name" 600; then
            echo "$1: $name fails without a mutant, and is left out" >&2
            continue
        fi
        prefix="$1 $name $((($(date +%s%N) - start) / 1000000))"
        find build/src -name '*.gcda' -exec "${GCOV:-gcov}" -t {} + 2>/dev/null |
            awk -F: -v prefix="$prefix" '
                $3 == "Source" && $2 == 0 { file = $4 }
                $1 ~ /#####/ { unreached[file] = unreached[file] " " ($2 + 0) }
                $1 ~ /[0-9]/ && file ~ /\.c$/ { reached[file] = 1 }
                END { for (file in reached) print prefix, file unreached[file] }'
    done
}

# What was measured holds for as long as the product and the test stay the same.
measure_all() {
    product=$(grep -E '^(src|include|tests/(support|generate))/' "$work/listed" | xargs cat | cksum)
    : >"$work/cases"
    for program in $programs; do
        for folder in $folders; do
            key=$(echo "$product $folder" | cat - "tests/unit/${program}_test.c" | cksum | tr ' ' -)
            record=$work/reach/$program.$key
            [ -f "$record" ] || measure_into "$record" "$program" "$folder"
            cat "$record" >>"$work/cases"
        done
        rm -f "$work/measured"
    done
    if [ -f build/is-covered ]; then rebuild_folders '' && rm build/is-covered; fi
}

measure_into() { # RECORD PROGRAM FOLDER
    if [ ! -f "$work/measured" ]; then
        echo "Measuring what each case of $2 reaches"
        [ -f build/is-covered ] || { touch build/is-covered && rebuild_folders '-O0 --coverage'; }
        measure "$2" >"$work/measured"
    fi
    grep " $3/[^/ ]*\\.c" "$work/measured" >"$1" || true
}

# Prints "PROGRAM CASE SECONDS" for the cases that may reach a line.
cases_for() { # FILE LINE
    awk -v file="$1" -v line="$2" -v longest="$longest" '
        FILENAME ~ /caught$/ { catches[$(NF - 1), $NF] += index($1, file ":") == 1 ? 5 : 1; next }
        $4 == file && $3 <= 1000 * longest {
            for (i = 5; i <= NF; i++) if ($i == line) next
            print int(100 * ($3 + 50) / (1 + catches[$1, $2])), $1, $2, int(5 + $3 / 200)
        }' "$work/caught" "$work/cases" | sort -n | cut -d' ' -f2-
}

# Prints the program and case that fail first, if any does.
find_catcher() { # FILE LINE
    linked=
    cases_for "$1" "$2" | while read -r program name seconds; do
        case "$linked " in *" $program "*) ;; *)
            build '' build/gpuscope build/gpuscope-faulty "build/${program}_test"
            linked="$linked $program"
            ;;
        esac
        passes "$program" "$name" "$seconds" || { echo "$program $name" && break; }
    done
}

try() { # FILE LINE COLUMN FROM TO
    object=build/${1%.c}.o
    cp "$1" "$work/original.c"
    cp "$object" "$work/original.o"
    LC_ALL=C awk -v line="$2" -v column="$3" -v from="$4" -v to="$5" '
        NR == line && substr($0, column, length(from)) == from {
            $0 = substr($0, 1, column - 1) to substr($0, column + length(from))
        }
        { print }' "$work/original.c" >"$1"
    rm "$object"
    if build '' "$object" && ! cmp -s "$object" "$work/original.o"; then
        tried=$((tried + 1))
        catcher=$(find_catcher "$1" "$2")
        if [ -n "$catcher" ]; then
            echo "$1:$2:$3: $4 to $5 $catcher" >>"$work/caught"
        else
            echo "$1:$2:$3: $4 to $5 in: $(sed -n "$2s/^ *//p" "$work/original.c")" | tee -a "$work/missed"
        fi
    fi
    cp "$work/original.c" "$1"
    cp "$work/original.o" "$object"
}

copy_tree
rm -f "$work/measured"
if [ -f build/is-covered ]; then rm -r build; fi
build_all ''
measure_all
: >"$work/caught"
: >"$work/missed"
tried=0
while [ "$tried" -lt "$count" ] && IFS=': ' read -r file line column from _ to _ <&3; do
    try "$file" "$line" "$column" "$from" "$to"
done 3<"$work/mutants"
caught=$(wc -l <"$work/caught")
echo "Cases of up to $longest s catch $caught of $tried mutants ($((tried ? 100 * caught / tried : 0))%)." \
    "The rest are in ${work#"$source/"}/missed."
