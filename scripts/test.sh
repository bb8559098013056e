#!/bin/sh
# For `npm test`: builds what is missing, and runs every test.
set -eu

node scripts/build.js cli

# The tests of the pure rules do not need the pages.
node scripts/build.js &
pages=$!
trap wait EXIT
NODE_ENV=test nice vitest run --project rules
wait $pages

NODE_ENV=test vitest run --project product
playwright test
