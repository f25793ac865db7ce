#!/bin/sh
# Lints and type-checks the HTML report's sources, and its browser tests.
set -eu
cd "$(dirname "$0")/.."
tools=tests/browser
PATH=$PWD/$tools/node_modules/.bin:$PATH

eslint --max-warnings 0 -c $tools/eslint.config.mjs src/page/assets/*.js src/export/svg.js $tools/*.mjs
tsc -p $tools
stylelint -c $tools/stylelint.json src/page/assets/*.css
html-validate --config $tools/html-validate.json src/page/assets/*.html
