#!/bin/sh
# For `npm test`: builds what is missing, and runs every test.
set -eu

node scripts/build.js cli

# Building the pages leaves a core idle, and the tests of the pure rules do not need them.
node scripts/build.js &
pages=$!
trap wait EXIT
NODE_ENV=test nice vitest run --project rules
wait $pages

NODE_ENV=test vitest run --project product
playwright test
