#!/bin/sh
# Makes an image with Python and Redis from Debian's packages, for machines that can pull no image.
# Usage, as root: images/debian-base.sh NAME
set -eu

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates,redis-server bookworm "$root" >/dev/null
chmod 755 "$root"
rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/* "$root"/usr/share/doc
tar -C "$root" -c . | docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/bin' - "$1"
