#!/bin/sh
# Renders screenshots/ from the real program. All are of the project's own recordings, but
# for the heat map, whose job is generated. Run by `make screenshots`.
set -eu
out=$PWD/screenshots
scratch=/tmp/demo
mkdir -p "$out"
mkdir "$scratch"
trap 'rm -rf "$scratch"' EXIT
cp -R tests/demo/resnet.json.xz tests/data/h200/gloo-ranks "$scratch"
cp tests/data/h200/gpt-stacks-step2.json.gz "$scratch/gpt.json.gz"
cd "$scratch"
shoot() {
    screenshot "$out/$1.png" 132 "${4:-36}" "GPUSCOPE_SCP_HOST=login1 exec gpuscope $2" "$3"
}
shoot timeline resnet.json.xz ''
shoot overview resnet.json.xz '2'
shoot what-if resnet.json.xz '2 W Enter 0 5'
shoot flame gpt.json.gz 'F j l' 14
shoot details gpt.json.gz '/ CatArray Enter w w w w Enter'
shoot filter resnet.json.xz '& in:backward Space dur>300us'
shoot slice resnet.json.xz 't 3 Enter M x Enter'
shoot ranks gloo-ranks '8'
generate job job gpus=4096 steps=12 slow=2741 skew=3000
gpuscope digest job -o generated
shoot heat generated '' 22
