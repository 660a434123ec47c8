#!/bin/sh
# Builds from the tarball and from a clone, installs outside the checkout, and uses each result.
set -eu
source=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
make -s build/generate dist deb static
cd "$scratch"
"$source/build/generate" nsys run.sqlite

try() {
    rm -f run.slice.sqlite
    "$1" slice run.sqlite --step 3
    "$1" info run.slice.sqlite --format json | grep -q '"kernel": 156,'
    "$1" summary "$source/tests/data/reports/ring.nsys-rep" --views collective | grep -qi 'all.\?reduce'
}

tar -xf "$source"/build/gpuscope-*.tar.gz
make -s -C gpuscope-*/ install PREFIX="$scratch/prefix"
try prefix/bin/gpuscope
prefix/bin/gpuscope --version | grep -q SQLite
zsh -n prefix/share/zsh/site-functions/_gpuscope
fish -c 'source prefix/share/fish/vendor_completions.d/gpuscope.fish; complete -C "gpuscope summary --views di"' | grep -q distributed
make -s -C gpuscope-*/ uninstall PREFIX="$scratch/prefix"
test -z "$(find prefix -type f)"

git clone -q "$source" clone
make -s -C clone install CC=clang CFLAGS='-O1 -Werror' LIBIBERTY=no DESTDIR="$scratch/staged" PREFIX=/usr
try staged/usr/bin/gpuscope
test -f staged/usr/share/man/man7/gpuscope-formats.7

dpkg-deb -x "$source"/build/gpuscope_*.deb unpacked
try unpacked/usr/bin/gpuscope

# The static program, alone in a root with no terminfo, locale or libraries.
mkdir root
cp "$source/build/static/gpuscope" run.sqlite root/
try root/gpuscope
if [ "$(id -u)" = 0 ]; then
    (sleep 2 && printf q) | TERM=xterm-kitty script -qec 'stty rows 24 cols 80; chroot root /gpuscope run.sqlite' screen >/dev/null
    grep -q 'stream 7' screen
fi
echo "packages: all work"
