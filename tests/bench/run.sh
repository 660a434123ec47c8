#!/bin/sh
# Runs gpuscope beside each peer that is installed, on the same files. README.md here has the settings.
set -eu
inputs=${INPUTS:-$1}
parts=${PARTS:-peers reports itself opening cache threads memory formats scale frames shapes digests}
rounds=${ROUNDS:-5}
load="gpuscope timeline >/dev/null" # it loads, links and indexes every event
cut="gpuscope slice --force -o cut 2>/dev/null"
export GPUSCOPE_CACHE_SIZE=0 # but for the part that is about it
mkdir -p "$inputs"
cd "$inputs"

input() { # FILE, then the generator's format and settings
    file=$1 format=$2
    shift 2
    [ -e "$file" ] || { echo "generating $file" >&2 && generate "$format" "$file" "$@"; }
}

median() { # of lines that start with a number
    sort -n | awk '{ lines[NR] = $0 } END { print lines[int((NR + 1) / 2)] }'
}

# Runs two commands in turns, so that a busy moment of the machine slows both. Sets `first` and
# `second` to their medians, as "seconds megabytes".
alternate() { # MODE COMMAND MODE COMMAND [PREPARATION OF THE SECOND]
    rm -f first.times second.times
    for _ in $(seq "$rounds"); do
        measure "$1" "$2" >>first.times
        sh -c "${5:-:}"
        measure "$3" "$4" >>second.times
    done
    first=$(median <first.times) second=$(median <second.times)
    rm -f first.times second.times
}

# Prints the last pair. The ratio says how much faster the first is, or what share of the second's time it takes.
report() { # TITLE OTHER faster|share
    echo "$first $second" | awk -v title="$1" -v other="$2" -v kind="$3" '{
        printf "  %-34s %6.3f s %5d MB | %-20s %6.3f s %5d MB | ", title, $1, $2, other, $3, $4
        if (kind == "faster") printf "%.1fx as fast\n", $3 / $1; else printf "%.2fx the time\n", $1 / $3 }'
}

peer() { # TITLE MODE COMMAND  PEER faster|share COMMAND [PREPARATION]
    if ! command -v "${6%% *}" >/dev/null; then
        printf '  %-34s %s is not installed\n' "$1" "$4"
        return
    fi
    alternate "$2" "$3" run "{ $6; } >/dev/null 2>&1" "${7:-:}"
    report "$1" "$4" "$5"
}

large_inputs() {
    input nvprof.prof nvprof gpus=1 events=5.7e6 bare=1
    input nsys.sqlite nsys gpus=1 events=5e6
    input torch.json pytorch gpus=1 events=1.6e6
    [ -e torch.json.gz ] || gzip -c torch.json >torch.json.gz
}

peers() {
    large_inputs
    echo "beside the peers"
    kernels="gpuscope summary --views kernel >/dev/null"
    grouping="sqlite3 nsys.sqlite 'SELECT demangledName, count(*), sum(end - start), min(end - start), max(end - start)
        FROM CUPTI_ACTIVITY_KIND_KERNEL GROUP BY 1'"
    peer "kernel table, nvprof" run "$kernels nvprof.prof" \
        "nvprof -i" faster "${NVPROF:-nvprof} -i nvprof.prof --print-gpu-summary"
    peer "kernel table, Nsight Systems" run "$kernels nsys.sqlite" \
        "nsys stats" faster "${NSYS:-nsys} stats -r cuda_gpu_kern_sum nsys.sqlite"
    peer "kernel table, Nsight Systems" run "$kernels nsys.sqlite" "sqlite3, GROUP BY" faster "$grouping"
    peer "the same in SQL" run "gpuscope query nsys.sqlite --sql \\
        \"select name, count(*), sum(dur_ns) from events where kind = 'kernel' group by 1\" >/dev/null" \
        "sqlite3, GROUP BY" share "$grouping"
    peer "first frame with lanes" lanes "exec gpuscope nsys.sqlite" "sqlite3, GROUP BY" share "$grouping"
    peer "full load" run "$load nsys.sqlite" "sqlite3, GROUP BY" share "$grouping"
    peer "full load and first table" screen "exec gpuscope nsys.sqlite" "sqlite3, GROUP BY" share "$grouping"
    peer "full load, PyTorch JSON" run "$load torch.json" \
        "Python json.load" faster "python3 -c 'import json; json.load(open(\"torch.json\"))'"
    peer "full load, PyTorch JSON" run "$load torch.json" "Perfetto, wasm" faster "${PERFETTO:-perfetto-load} torch.json"
    peer "the same, gzipped" run "$load torch.json.gz" "gzip -dc" faster "gzip -dc torch.json.gz"
    peer "slice -s 5 -e 6, nvprof" run "$cut nvprof.prof -s 5 -e 6" \
        "DELETE and VACUUM" faster "sqlite3 cut.prof <cut.sql" "cp nvprof.prof cut.prof; sync; $(declare_cut)"
    rm -f cut cut.prof cut.sql
}

# nsys cannot read a generated report, so this part needs a recorded one.
reports() {
    echo "a report of Nsight Systems, beside nsys with its export"
    if [ ! -e report.nsys-rep ]; then
        echo "  put a recording into $inputs as report.nsys-rep"
        return
    fi
    peer "kernel table" run "gpuscope summary --views kernel report.nsys-rep >/dev/null" "nsys stats" faster \
        "${NSYS:-nsys} stats -r cuda_gpu_kern_sum --sqlite exported.sqlite report.nsys-rep" "rm -f exported.sqlite"
    rm -f exported.sqlite
}

against() { # TITLE MODE COMMAND  OTHER faster|share COMMAND
    alternate "$2" "$3" "$2" "$6"
    report "$1" "$4" "$5"
}

itself() {
    large_inputs
    input nsys-tenfold.sqlite nsys gpus=1 events=5e7
    input 1e7.sqlite nsys gpus=4 events=1e7
    echo "beside its own other jobs"
    against "first frame, ten times the events" lanes "exec gpuscope nsys-tenfold.sqlite" \
        "first frame" share "exec gpuscope nsys.sqlite"
    against "slice --step 20" run "$cut nsys.sqlite --step 20" "full load" share "$load nsys.sqlite"
    against "slice --step 20, generated" run "$cut 1e7.sqlite --step 20" "full load" share "$load 1e7.sqlite"
    against "slice -f, PyTorch JSON" run "$cut torch.json -f 'nccl|attn'" "full load" share "$load torch.json"
    against "overview" run "gpuscope summary nsys.sqlite --views overview >/dev/null" "full load" share "$load nsys.sqlite"
    against "overview, nvprof" run "gpuscope summary nvprof.prof --views overview >/dev/null" "full load" share "$load nvprof.prof"
    against "all views" run "gpuscope summary nsys.sqlite --views all >/dev/null" "full load" share "$load nsys.sqlite"
    against "PyTorch JSON, gzipped" run "$load torch.json.gz" "plain" share "$load torch.json"
    echo "share of processor time in which only one thread could run"
    for job in "$load nsys.sqlite" "$load nvprof.prof" "$load torch.json" "$load torch.json.gz" \
        "gpuscope summary nsys.sqlite --views kernel" "gpuscope summary nsys.sqlite --views all" "$cut nsys.sqlite --step 20"; do
        share=$(for _ in $(seq "$rounds"); do measure serial "exec >/dev/null $job"; done | median)
        printf '  %5.1f%%  %s\n' "$share" "$(echo "$job" | sed 's| *2*>/dev/null||g')"
    done
    rm -f cut
}

every_format="nsys.sqlite nvprof.prof torch.json torch.json.gz nsys.sqlite.gz ranks big.nsys-rep 5e6.xplane 3e6.perfetto"

inputs_of_every_format() {
    large_inputs
    [ -e nsys.sqlite.gz ] || gzip -1 -c nsys.sqlite >nsys.sqlite.gz
    input ranks pytorch gpus=8 events=3e6
    input big.nsys-rep report gpus=1 events=3e6
    input 5e6.xplane xplane gpus=1 events=5e6
    input 3e6.perfetto perfetto gpus=1 events=3e6
}

opening() {
    inputs_of_every_format
    echo "the first frame with events"
    for file in $every_format; do
        alternate lanes "exec gpuscope $file" run "$load $file"
        report "$file" "full load" share
    done
}

threads() {
    inputs_of_every_format
    echo "a full load on two threads"
    for file in $every_format; do
        against "$file" run "$load $file -j 2" "one thread" faster "$load $file -j 1"
    done
}

# The writers are not waited for, so they get a moment to finish.
warm() { # FILE
    measure finding "exec env $cached gpuscope $1" >/dev/null
    sleep 2
}

cache() {
    inputs_of_every_format
    input 5e6.sqlite nsys gpus=1 events=5e6
    input nsys-tenfold.sqlite nsys gpus=1 events=5e7
    cached="GPUSCOPE_CACHE_SIZE=8GiB XDG_CACHE_HOME=$PWD/cache"
    echo "the second opening, to the first screen with its finding"
    for file in $every_format; do
        warm "$file"
        against "$file" finding "exec env $cached gpuscope $file" "the first" share "exec gpuscope $file"
    done
    warm 5e6.sqlite
    warm nsys-tenfold.sqlite
    against "50 million generated events" finding "exec env $cached gpuscope nsys-tenfold.sqlite" \
        "5 million" share "exec env $cached gpuscope 5e6.sqlite"
    against "slice --step 20" run "$cached $cut nsys.sqlite --step 20" "full load" share "$load nsys.sqlite"
    against "slice --step 20, generated" run "$cached $cut 5e6.sqlite --step 20" "full load" share "$load 5e6.sqlite"
    rm -rf cache cut
}

# The limit is on the program's own memory. Unlike a cgroup's, it leaves the system's cache of files alone.
memory() {
    input nsys-tenfold.sqlite nsys gpus=1 events=5e7
    limit="ulimit -d 650000;"
    echo "50 million generated events, whose index takes 2.1 GB, in 650 MB"
    against "first screen" screen "$limit exec gpuscope nsys-tenfold.sqlite" \
        "without a limit" share "exec gpuscope nsys-tenfold.sqlite"
    against "slice -f" run "$limit $cut nsys-tenfold.sqlite -f 'dur>1ms'" \
        "without a limit" share "$cut nsys-tenfold.sqlite -f 'dur>1ms'"
    rm -f cut
}

declare_cut() {
    cat <<'END'
zero=$(sqlite3 cut.prof 'SELECT min(start) FROM CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL WHERE start > 0')
sqlite3 cut.prof "SELECT 'DELETE FROM ' || m.name || ' WHERE end < $zero + 5e9 OR start > $zero + 6e9;'
    FROM sqlite_master m, pragma_table_info(m.name) c WHERE c.name = 'end' UNION ALL SELECT 'VACUUM;'" >cut.sql
END
}

growth() { # TITLE MODE COMMAND, with FILE for the input
    alternate "$2" "$(echo "$3" | sed s/FILE/1e6.sqlite/)" "$2" "$(echo "$3" | sed s/FILE/1e7.sqlite/)"
    echo "$first $second" | awk -v title="$1" \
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
    growth "slice" run "$cut FILE -f gemm"
    rm -f cut
    for filter in 'gemm|conv' 'dur>100us kind:kernel' 'in:backward' 'in:forward' 'shape:4096'; do
        printf '  filter %-24s %4d ms at 10M\n' "$filter" "$(measure filter 1e7.sqlite "$filter")"
    done
}

formats() {
    echo "ten million events in each format, until the first screen (generated)"
    for format in pytorch xplane perfetto; do
        input "1e7.$format" "$format" gpus=1 events=1e7
        events=$(gpuscope info "1e7.$format" | sed -n 's/^Total number of events: //p')
        echo "$format $events" >"$format.events"
    done
    for _ in $(seq "$rounds"); do
        for format in pytorch xplane perfetto; do measure screen "exec gpuscope 1e7.$format" >>"$format.times"; done
    done
    for format in pytorch xplane perfetto; do
        echo "$(cat "$format.events") $(median <"$format.times")" |
            awk '{ printf "  %-20s %6.2f s: %4.1f million events a second, %3d bytes an event\n", $1, $3, $2 / $3 / 1e6, $4 * 1e6 / $2 }'
        rm "$format.events" "$format.times"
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
    for shape in streams:100000 names:1000000 deep:1000000 spanning:1000000 overlapping:100000 ranks:512 replays:10000; do
        size=${shape#*:} shape=${shape%:*}
        for count in $((size / 10)) "$size"; do
            case $shape in
            ranks) input "ranks-$count" pytorch gpus="$count" steps=4 ;;
            *) input "$shape-$count" "$shape" events="$count" ;;
            esac
        done
        alternate run "gpuscope summary $shape-$((size / 10)) >/dev/null" run "gpuscope summary $shape-$size >/dev/null"
        echo "$first $second" | awk -v title="$shape, $size" '{ printf "  %-20s %6.2f s: %4.1fx the time\n", title, $3, $3 / $1 }'
    done
    echo "ranges that cross, and ranges nested in each other (generated): ten times the events"
    for job in "requests:summary --views tree" "requests:summary --format html" "requests:summary --views kernel --by range" \
        "requests:query --sql 'select count(range) from events'" "frames:timeline --format svg"; do
        shape=${job%%:*} job=${job#*:}
        input "$shape-30000" "$shape" events=30000
        input "$shape-300000" "$shape" events=300000
        alternate run "gpuscope $job $shape-30000 >/dev/null" run "gpuscope $job $shape-300000 >/dev/null"
        echo "$first $second" | awk -v title="$job" '{ printf "  %-50s %6.2f s: %4.1fx the time\n", title, $3, $3 / $1 }'
    done
}

digests() {
    echo "digests of jobs with tensor- and data-parallel groups, skewed clocks and one slow rank (generated)"
    for ranks in 400 "${JOB_RANKS:-4096}"; do
        slow=$((ranks * 2 / 3))
        input "job-$ranks" job gpus="$ranks" steps=10 slow=$slow skew=3000
        made=$(measure run "gpuscope digest job-$ranks -o digests-$ranks --force 2>/dev/null")
        bytes="$(cat "digests-$ranks"/* | wc -c) $(wc -c <"job-$ranks/rank0.json")"
        echo "$made $bytes" | awk -v ranks="$ranks" '{ printf "  digest %5d ranks %6.2f s %6d MB; %d bytes a digest, %d a trace\n", ranks, $1, $2, $3 / ranks, $4 }'
        gpuscope summary "digests-$ranks" --views overview --format csv | grep -q "slow rank: r$slow GPU" ||
            { echo "the slow rank, $slow, is not named" >&2 && exit 1; }
    done
    against "summary of $ranks digests" run "gpuscope summary digests-$ranks >/dev/null" "of 400" share "gpuscope summary digests-400 >/dev/null"
    against "heat map of $ranks digests" heat "exec gpuscope digests-$ranks" "of 400" share "exec gpuscope digests-400"
}

for part in $parts; do
    case $part in
    peers) peers ;;
    reports) reports ;;
    itself) itself ;;
    opening) opening ;;
    cache) cache ;;
    threads) threads ;;
    memory) memory ;;
    formats) formats ;;
    scale) scale ;;
    frames) frames ;;
    shapes) shapes ;;
    digests) digests ;;
    esac
done
