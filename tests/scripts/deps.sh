#!/bin/sh
# Installs what is missing on Debian and Ubuntu, and elsewhere says what to install.
# "deps" is for building and testing; "deps-dev" adds lint, fuzzing, screenshots and packaging.
set -eu
packages="gcc make libc6-dev pkg-config libncurses-dev ncurses-term libsqlite3-dev libpcre2-dev zlib1g-dev
    libiberty-dev libcmocka-dev libvterm-dev"
if [ "$1" = deps-dev ]; then
    packages="$packages clang libclang-rt-dev clang-format clang-tidy shellcheck mandoc git dpkg-dev sqlite3 python3
        openssh-server openssh-client libfreetype-dev libpng-dev fonts-dejavu-core zsh fish"
fi

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    cat <<'END'
This is not Debian or Ubuntu. Install a C compiler, GNU make, pkg-config, and the headers of ncursesw,
SQLite 3, PCRE2, zlib and, if you can, libiberty. The tests also need cmocka and libvterm.
  Fedora, RHEL  dnf install gcc make ncurses-devel sqlite-devel pcre2-devel zlib-devel binutils-devel
  Arch          pacman -S base-devel ncurses sqlite pcre2 zlib cmocka libvterm
  no root       see "Without root" in README.md
END
    exit 0
fi

missing=
for package in $packages; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0
sudo=
[ "$(id -u)" = 0 ] || sudo="sudo "
command="${sudo}apt-get update && ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends$missing"
echo "$command"
sh -c "$command"
