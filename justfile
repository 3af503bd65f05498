# `uv run --group tasks just RECIPE` needs nothing but uv; the page's recipes need Node too.
set positional-arguments

# Tests and benchmarks start many processes, which should find bytecode as they do after an install.
export PYTHONDONTWRITEBYTECODE := ""

run := "uv run --locked --all-groups --extra onnx"

# List the recipes
default:
    @just --list --unsorted

# Run the tests; arguments go to pytest
test *arguments:
    {{run}} pytest --numprocesses 2 --dist loadfile "$@"

# Check style, types and imports, and that the compiled page is current
lint: page
    {{run}} ruff check
    {{run}} ruff format --check
    {{run}} mypy
    {{run}} lint-imports
    npm run --silent --prefix browser lint
    ! git status --porcelain browser/descant_site/page | grep .
    luacheck --quiet bridge/daws --config bridge/daws/.luacheckrc
    git ls-files '*.cpp' '*.hpp' '*.h' '*.mm' | xargs clang-format --dry-run --Werror

# Compile the page
page:
    npm ci --silent --prefix browser
    npm run --silent --prefix browser build

# Write the reference page and the README's picture
docs:
    {{run}} python docs/make_reference.py
    {{run}} python docs/make_picture.py

# Measure speed; name groups (engine, tasks, bridge, browser, live) to run only those
bench *groups:
    {{run}} python -m benchmarks "$@"

# Measure the music; name sections to run only those
quality *arguments:
    {{run}} python -m benchmarks.quality "$@"

# Measure how well pulses and roles are inferred
reading:
    {{run}} python -m benchmarks.reading

# Make a checkpoint the shipped model of that name
ship-weights checkpoint name data held_out="../shared/model/corpus/valid.xz":
    {{run}} descant export "$1" -o "core/descant/weights/$2.npz" --data "$3" --held-out "$4"
