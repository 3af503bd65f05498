# `uv run --group tasks just RECIPE` needs nothing but uv.
set positional-arguments

run := "uv run --locked --all-groups --extra onnx"

# List the recipes
default:
    @just --list --unsorted

# Run the tests; arguments go to pytest
test *arguments:
    {{run}} pytest "$@"

# Check style, types and imports
lint:
    {{run}} ruff check
    {{run}} ruff format --check
    {{run}} mypy
    {{run}} lint-imports

# Measure speed; name groups (engine, tasks, bridge, browser) to run only those
bench *groups:
    {{run}} python -m benchmarks "$@"

# Measure the music
quality *arguments:
    {{run}} python -m benchmarks.quality "$@"

# Make a checkpoint the shipped model of that name
ship-weights checkpoint name data held_out="../shared/model/corpus/valid.xz":
    {{run}} descant export "$1" -o "core/descant/weights/$2.npz" --data "$3" --held-out "$4"
