# Makes each secret once, then starts Redis with a user for each folder under /keys/workers.
# Every folder is a volume of its own, so a container can read only the secrets that it mounts.
set -eu

secret() {
    [ -s "$1" ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > "$1"
    cat "$1"
}

secret /keys/control/gateway > /dev/null
{
    echo "user default off"
    echo "user orchestrator on >$(secret /keys/control/redis) ~* +@all"
    for folder in /keys/workers/*; do
        [ -d "$folder" ] || continue
        name=${folder##*/}
        echo "user $name on >$(secret "$folder/redis") $(sed "s/QUEUE/$name/" /opt/wirearena/worker.acl)"
    done
} > /tmp/users.acl

# Nothing is saved: the run's store says what is done, and the orchestrator sends the rest again.
exec setpriv --reuid 65534 --regid 65534 --clear-groups \
    redis-server --aclfile /tmp/users.acl --dir /tmp --save '' --maxmemory 1gb --loglevel warning
