#!/bin/sh
# Builds the release archives, and their checksums, into a folder: by default, dist
# at the top of the source tree. It needs Go, tar and shasum, on Linux or macOS.
set -eu

root=$(cd "$(dirname "$0")/../../.." && pwd)
mkdir -p "${1:-$root/dist}"
out=$(cd "${1:-$root/dist}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
targets="linux_amd64 linux_arm64 darwin_amd64 darwin_arm64"
umask 022

cd "$root"
for target in $targets; do
	echo "Building $target" >&2
	CGO_ENABLED=0 GOOS=${target%_*} GOARCH=${target#*_} \
		go build -trimpath -buildvcs=auto -pgo=auto -ldflags='-s -w' -o "$work/$target/tenon" ./cmd/tenon
	cp -R README.md CHANGELOG.md config.toml docs "$work/$target"
	case $target in linux_*) cp cmd/tenon/packaging/tenon.service "$work/$target" ;; esac
done

# The archives take their name from the program, so the two cannot disagree.
cd "$work"
version=$("./$(go env GOHOSTOS)_$(go env GOHOSTARCH)/tenon" --version)
version=$(echo "$version" | cut -d ' ' -f 3)
for target in $targets; do
	name=tenon_${version}_$target
	mv "$target" "$name"
	COPYFILE_DISABLE=1 tar -czf "$name.tar.gz" "$name" # with no "._" files on macOS
done
shasum -a 256 -- *.tar.gz >SHA256SUMS
mv -- *.tar.gz SHA256SUMS "$out"
echo "Wrote $version to $out"
