# Runs an installer with the build's package index and its extra certificate authority, if there are any.
set -eu

{ cat /etc/ssl/certs/ca-certificates.crt; printf '%s\n' "${EXTRA_CA:-}"; } > /build/ca.crt
export SSL_CERT_FILE=/build/ca.crt PIP_CERT=/build/ca.crt PIP_DISABLE_PIP_VERSION_CHECK=1
export PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
if [ -n "${PIP_INDEX_URL:-}" ]; then export UV_DEFAULT_INDEX="$PIP_INDEX_URL"; else unset PIP_INDEX_URL; fi
exec "$@"
