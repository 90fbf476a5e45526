#!/usr/bin/env bash
# Lints, formats and type-checks the page's JavaScript, except the files in page_checks/unchecked.txt.
# Needs Node.js. With --write, Biome mends what it can.
set -euo pipefail
settings=$(cd "$(dirname "$0")/page_checks" && pwd)
cd "$settings/../../src/rightpack/web/static/js"

mapfile -t files < <(find . -name '*.js' -printf '%P\n' | grep -vxFf "$settings/unchecked.txt")
((${#files[@]})) || exit 0

# tsc also reads the unchecked files that these import, and reports on only those that ask for it.
unmarked=$(grep -Lx '// @ts-check' "${files[@]}" || true)
if [[ $unmarked ]]; then
    printf 'These must begin with the line "// @ts-check":\n%s\n' "$unmarked" >&2
    exit 1
fi
npx --yes --package @biomejs/biome@2.6.9 biome check --error-on-warnings --config-path "$settings" "$@" "${files[@]}"
npx --yes --package typescript@7.0.2 tsc --noEmit --allowJs --strict --target esnext --module esnext "${files[@]}"
