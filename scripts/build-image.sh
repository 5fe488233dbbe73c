#!/usr/bin/env bash
# Builds an image under the name given, and prints the engine that now holds it: docker or buildah.
# It is the connector's, unless a second argument names another Dockerfile, such as deploy/Dockerfile.
# BASE_IMAGE replaces the Dockerfile's base. With no Docker engine, run it as root.
set -euo pipefail
cd "$(dirname "$0")/.."
image=${1:?usage: build-image.sh NAME:TAG [DOCKERFILE]}
dockerfile=${2:-Dockerfile}

if docker info >/dev/null 2>&1; then
  docker build ${BASE_IMAGE:+--build-arg "BASE_IMAGE=$BASE_IMAGE"} --file "$dockerfile" --tag "$image" . >&2
  echo docker
  exit
fi

if ! command -v buildah >/dev/null || [[ $EUID != 0 ]]; then
  echo "No Docker engine answers. Start one, or install buildah, crun and debootstrap and run this as root." >&2
  exit 1
fi

# A machine with no engine may well reach no image registry, so the base is made from Debian's packages, once.
make_base() (
  rootfs=$(mktemp -d)
  trap 'rm -rf --one-file-system "$rootfs"' EXIT
  chmod 755 "$rootfs"
  debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$rootfs"
  rm "$rootfs"/var/cache/apt/archives/*.deb
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$rootfs" /
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  buildah commit --quiet --rm "$container" "$1"
)

base=${BASE_IMAGE:-localhost/source-admob-base:bookworm}
if [[ -z ${BASE_IMAGE:-} ]] && ! buildah inspect --type image "$base" >/dev/null 2>&1; then
  make_base "$base" >&2
fi

# pip trusts what this machine trusts, for the build only.
certificates=()
if [[ -n ${PIP_CERT:-} ]]; then
  certificates=(--volume "$PIP_CERT:/run/certificates.pem:ro" --build-arg PIP_CERT=/run/certificates.pem)
fi
buildah build --layers --isolation chroot --format docker "${certificates[@]}" \
  --build-arg "BASE_IMAGE=$base" --file "$dockerfile" --tag "$image" . >&2
echo buildah
