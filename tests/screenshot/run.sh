#!/bin/sh
# Renders screenshots/ from the real program. All are of the project's own recordings, but
# for the heat map, whose job is generated. Run by `make screenshots`.
set -eu
out=$PWD/screenshots
scratch=/tmp/demo
mkdir -p "$out"
mkdir "$scratch"
trap 'rm -rf "$scratch"' EXIT
cp -R tests/demo/*.xz tests/data/h200/gloo-ranks "$scratch"
cd "$scratch"
start="GPUSCOPE_SCP_HOST=login1 exec gpuscope --no-cache"
shoot() {
    screenshot "$out/$1.png" 132 "${4:-36}" "$start $2" "$3"
}
screenshot "$out/tour.gif" 116 32 "$start resnet.json.xz" '' '}' 'u 2' 'A' 'u 1 w w w w' 'v' 'Esc t 3 Enter M x' Enter
chmod 644 "$out/tour.gif"
shoot timeline gpt.json.xz ''
shoot overview resnet.json.xz '2'
shoot what-if resnet.json.xz 'A'
shoot flame gpt.json.xz 'F' 24
shoot projection gpt.json.xz 'W on Space h100 Enter v proj Enter b'
shoot compare 'gloo-ranks' 'c rank Space 0 Space 2 Enter'
shoot details gpt.json.xz '/ CatArray Enter w w w w Enter'
shoot filter resnet.json.xz '& in:backward Space dur>300us'
generate job job gpus=4096 steps=12 slow=2741 skew=3000
gpuscope digest job -o generated
shoot heat generated '' 22
