#!/usr/bin/env bash
# Installs rightpack as users do, from a wheel and from a git URL (the last commit), and runs the demo elsewhere.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

run_demo() {
    mkdir "$scratch/$1"
    cd "$scratch/$1"
    uv venv --quiet --python python3 venv
    uv pip install --quiet --python venv --constraints "$checkout/constraints.txt" "$2"
    venv/bin/rightpack demo >output.txt 2>&1 || { cat output.txt; return 1; }
    find rightpack-demo -name '*.jpg' -o -name '*.png' | grep . >/dev/null
    echo "The demo runs from $1."
}

uv build --quiet --out-dir "$scratch/dist" "$checkout"
run_demo wheel "$scratch"/dist/*.whl
run_demo git "rightpack @ git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)"
