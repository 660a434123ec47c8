#!/bin/sh
# Runs gpuscope beside each peer that is installed, on the same files. README.md here has the settings.
set -eu
inputs=${INPUTS:-$1}
parts=${PARTS:-peers formats scale frames shapes}
mkdir -p "$inputs"
cd "$inputs"

input() { # FILE, then the generator's format and settings
    file=$1 format=$2
    shift 2
    [ -e "$file" ] || { echo "generating $file" >&2 && generate "$format" "$file" "$@"; }
}

best() { # of three, as "seconds megabytes"
    for _ in 1 2 3; do measure "$1" "$2"; done | sort -n | head -n 1
}

job() { # TITLE MODE COMMAND
    ours=$(best "$2" "$3")
    echo "$ours" | awk -v title="$1" '{ printf "%-46s %8.2f s %6d MB\n", title, $1, $2 }'
}

peer() { # TITLE PROGRAM COMMAND [PREPARATION]
    if ! command -v "$2" >/dev/null; then
        printf '  %-44s not installed\n' "$1"
        return
    fi
    sh -c "${4:-:}"
    measure run "{ $3; } >/dev/null 2>&1" | awk -v title="$1" -v ours="${ours% *}" \
        '{ printf "  %-44s %8.2f s %6d MB %7.1fx as long\n", title, $1, $2, $1 / ours }'
}

peers() {
    input nvprof.prof nvprof gpus=1 events=5.7e6 bare=1
    input nsys.sqlite nsys gpus=1 events=5e6
    input torch.json pytorch gpus=1 events=1.6e6
    [ -e torch.json.gz ] || gzip -c torch.json >torch.json.gz
    nvprof=${NVPROF:-nvprof} nsys=${NSYS:-nsys} perfetto=${PERFETTO:-perfetto-load}
    grouping="sqlite3 nsys.sqlite 'SELECT demangledName, count(*), sum(end - start), min(end - start), max(end - start)
        FROM CUPTI_ACTIVITY_KIND_KERNEL GROUP BY 1'"
    job "kernel summary, nvprof" run "gpuscope summary nvprof.prof --views kernel >/dev/null"
    peer "nvprof -i" "$nvprof" "$nvprof -i nvprof.prof --print-gpu-summary"
    job "kernel summary, Nsight Systems" run "gpuscope summary nsys.sqlite --views kernel >/dev/null"
    peer "nsys stats" "$nsys" "$nsys stats -r cuda_gpu_kern_sum nsys.sqlite"
    peer "sqlite3, GROUP BY" sqlite3 "$grouping"
    job "kernel totals in SQL, Nsight Systems" run "gpuscope query nsys.sqlite --sql \\
        \"select name, count(*), sum(dur_ns) from events where kind = 'kernel' group by 1\" >/dev/null"
    peer "sqlite3, GROUP BY" sqlite3 "$grouping"
    job "first full screen, Nsight Systems" screen "exec gpuscope nsys.sqlite"
    peer "sqlite3, GROUP BY" sqlite3 "$grouping"
    job "full load and first screen, PyTorch JSON" screen "exec gpuscope torch.json"
    peer "Python json.load" python3 "python3 -c 'import json; json.load(open(\"torch.json\"))'"
    peer "Perfetto, wasm" "${perfetto%% *}" "$perfetto torch.json"
    job "the same, gzipped" screen "exec gpuscope torch.json.gz"
    peer "gzip -dc" gzip "gzip -dc torch.json.gz"
    job "slice -s 5 -e 6, nvprof" run "gpuscope slice nvprof.prof -s 5 -e 6 --force -o cut.prof 2>/dev/null"
    peer "sqlite3, DELETE and VACUUM" sqlite3 "sqlite3 cut.prof <cut.sql" "cp nvprof.prof cut.prof; sync; $(declare_cut)"
    rm -f cut.prof cut.sql
}

declare_cut() {
    cat <<'END'
zero=$(sqlite3 cut.prof 'SELECT min(start) FROM CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL WHERE start > 0')
sqlite3 cut.prof "SELECT 'DELETE FROM ' || m.name || ' WHERE end < $zero + 5e9 OR start > $zero + 6e9;'
    FROM sqlite_master m, pragma_table_info(m.name) c WHERE c.name = 'end' UNION ALL SELECT 'VACUUM;'" >cut.sql
END
}

growth() { # TITLE MODE COMMAND, with FILE for the input
    small=$(best "$2" "$(echo "$3" | sed s/FILE/1e6.sqlite/)")
    large=$(best "$2" "$(echo "$3" | sed s/FILE/1e7.sqlite/)")
    echo "$small $large" | awk -v title="$1" \
        '{ printf "  %-20s %6.2f s at 10M: %4.1fx the time, %4.1fx the memory of 1M; %3d bytes an event\n", title, $3, $3 / $1, $4 / $2, $4 / 10 }'
}

scale() {
    input 1e6.sqlite nsys gpus=4 events=1e6
    input 1e7.sqlite nsys gpus=4 events=1e7
    echo "ten times the events (generated)"
    growth "first screen" screen "exec gpuscope FILE"
    for view in overview device kernel operator model distributed memory memcpy range api step idle source \
        family efficiency collective tree critical peak; do
        growth "$view" run "gpuscope summary FILE --views $view >/dev/null"
    done
    growth "slice" run "gpuscope slice FILE -f gemm --force -o cut.sqlite 2>/dev/null"
    rm -f cut.sqlite
    for filter in 'gemm|conv' 'dur>100us kind:kernel' 'in:backward' 'in:forward' 'shape:4096'; do
        printf '  filter %-24s %4d ms at 10M\n' "$filter" "$(measure filter 1e7.sqlite "$filter")"
    done
}

formats() {
    echo "ten million events in each format, until the first screen (generated)"
    for format in pytorch xplane perfetto; do
        input "1e7.$format" "$format" gpus=1 events=1e7
        events=$(gpuscope info "1e7.$format" | sed -n 's/^Total number of events: //p')
        best screen "exec gpuscope 1e7.$format" | awk -v title="$format" -v events="$events" \
            '{ printf "  %-20s %6.2f s: %4.1f million events a second, %3d bytes an event\n", title, $1, events / $1 / 1e6, $2 * 1e6 / events }'
    done
}

frames() {
    echo "key to frame at 120x40, over 26 zoom levels (generated)"
    for events in 1e6 "${FRAME_EVENTS:-1e8}"; do
        input "$events.sqlite" nsys gpus=4 events="$events"
        measure frames "exec gpuscope $events.sqlite" | awk -v events="$events" \
            '{ printf "  %s events: median %.1f ms, 99th percentile %.1f ms, %d bytes a key\n", events, $1, $2, $3 }'
    done
}

shapes() {
    echo "shapes that break viewers (generated): all views, at a tenth of the size and at the whole"
    for shape in streams:100000 names:1000000 deep:1000000 spanning:1000000 overlapping:100000 ranks:512; do
        size=${shape#*:} shape=${shape%:*} times=
        for count in $((size / 10)) "$size"; do
            case $shape in
            ranks) input "ranks-$count" pytorch gpus="$count" steps=4 ;;
            *) input "$shape-$count" "$shape" events="$count" ;;
            esac
            times="$times $(best run "gpuscope summary $shape-$count >/dev/null")"
        done
        echo "$times" | awk -v title="$shape, $size" '{ printf "  %-20s %6.2f s: %4.1fx the time\n", title, $3, $3 / $1 }'
    done
}

for part in $parts; do
    case $part in
    peers) peers ;;
    formats) formats ;;
    scale) scale ;;
    frames) frames ;;
    shapes) shapes ;;
    esac
done
