#!/bin/sh
# Usage: run.sh FUZZER GENERATOR DIRECTORY SECONDS TARGET
# Fuzzes one target, seeded from the generator. What it finds lands in DIRECTORY as TARGET-crash-...;
# once the fault is fixed, move that file to tests/fuzz/cases.
set -eu
fuzzer=$1 generate=$2 directory=$3 seconds=$4 target=$5
seeds=$directory/$target
mkdir -p "$seeds"
length=4096
case $target in
json)
    for format in pytorch paddle tensorflow1 tensorflow2; do
        "$generate" "$format" "$directory/whole.json" gpus=1 steps=1
        { head -n 14 "$directory/whole.json" && tail -n 12 "$directory/whole.json"; } >"$seeds/$format"
    done
    cp tests/data/by-hand.json tests/data/cases/ascend.json tests/data/cases/ort-cuda.json tests/data/cases/rocprof-v1.json "$seeds/"
    ;;
database)
    length=80000
    for format in nsys nvprof rocpd rpd; do
        "$generate" "$format" "$seeds/$format" gpus=1 steps=1
    done
    cp tests/data/digests-1/rank2.digest "$seeds/"
    ;;
report)
    length=40000
    "$generate" report "$seeds/generated" gpus=1 steps=1
    cp tests/data/reports/load.nsys-rep "$seeds/"
    ;;
xplane | perfetto)
    length=8000
    "$generate" "$target" "$directory/whole.$target" gpus=1 steps=1
    "$(dirname "$generate")/gpuscope" slice "$directory/whole.$target" -e 1ms --force -o "$seeds/generated"
    ;;
rocprof) cp tests/data/cases/rocprofv3/* "$seeds/" ;;
snapshot)
    length=8000
    xz -dc tests/data/h200/gpt-memory-snapshot.pickle.xz | head -c $length >"$seeds/recorded"
    cp tests/data/cases/oom.pickle "$seeds/"
    ;;
filter) printf '%s' 'gemm|conv !kind:api,op class:comm gpu:0,2-3 dur>=10us bytes>1MiB in:"a b" shape:8x4' >"$seeds/terms" ;;
time) printf '%s' '-1712195495.519e3us' >"$seeds/time" ;;
names)
    "$generate" pytorch "$directory/kernels.json" gpus=1 steps=1
    sed -n 's/.*"kernel", "name": "\([^"]*\)".*/\1/p' "$directory/kernels.json" | sort -u | split -l 3 - "$seeds/"
    printf '_ZN2at6native29vectorized_elementwise_kernelILi4EfEEviT0_\nCijk_Ailk_Bljk_MT64x64_SN' >"$seeds/mangled"
    ;;
esac
cp tests/fuzz/cases/"$target"-* "$seeds/" 2>/dev/null || true
FUZZ_TARGET=$target exec "$fuzzer" "$seeds" -max_total_time="$seconds" -max_len="$length" -timeout=20 \
    -artifact_prefix="$directory/$target-" -verbosity=0 -print_final_stats=1
