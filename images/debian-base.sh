#!/bin/sh
# Makes an image with Python and Redis from Debian's packages, for machines that can pull no image.
# Usage, as root: images/debian-base.sh NAME
set -eu

# Unpacking the packages is much quicker than installing them. The image has no apt.
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
tools=base-files,base-passwd,bash,coreutils,dash,findutils,grep,libc-bin,sed,util-linux
mmdebstrap --quiet --variant=extract --include="$tools,ca-certificates,python3,python3-venv,redis-server" \
    bookworm "$root" 'deb http://deb.debian.org/debian bookworm main'

# What the packages' own scripts would have done.
cd "$root"
cat usr/share/ca-certificates/mozilla/*.crt > etc/ssl/certs/ca-certificates.crt
cp usr/share/base-passwd/passwd.master etc/passwd
cp usr/share/base-passwd/group.master etc/group
cp usr/share/libc-bin/nsswitch.conf etc

chmod 755 .
rm -rf var/cache/apt var/lib/apt usr/share/doc usr/share/locale usr/share/man
tar -c . | docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/bin' - "$1"
