#!/usr/bin/env bash
# load_redis.sh PORT: gives the server work, prints what it then holds, and stops it.
set -euo pipefail
ask() { redis-cli -h 127.0.0.1 -p "$port" "$@"; }
port=$1
for _ in {1..200}; do
  ask ping &> /dev/null && break
  sleep 0.05
done
redis-benchmark -h 127.0.0.1 -p "$port" -n 100000 -c 10 -P 10 -r 100000 -t set,get,lpush,zadd > /dev/null
ask llen mylist
ask shutdown nosave
