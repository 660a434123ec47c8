#!/bin/sh
# Renders screenshots/ from the real program, on generated traces. Run by `make screenshots`.
set -eu
out=$PWD/screenshots
scratch=/tmp/demo
mkdir -p "$out"
mkdir "$scratch"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
generate pytorch run42 gpus=2 steps=12
generate nsys report.sqlite gpus=4 steps=12
generate pytorch job7 gpus=64 steps=7
shoot() {
    screenshot "$out/$1.png" 132 38 "GPUSCOPE_SCP_HOST=login1 exec gpuscope $2" "$3"
}
shoot timeline run42 't 5 Enter s a k k k j j j ,'
shoot details run42 't 3 Enter / CatArray Enter w w w w Enter'
shoot filter report.sqlite 't 3 Enter s & in:backward Space dur>300us'
shoot slice report.sqlite 't 3 Enter s M x Enter'
shoot overview report.sqlite '2'
shoot ranks job7 't 3 Enter 8 Tab j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j j k k k k k k k k'
