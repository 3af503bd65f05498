# `uv run --group tasks just RECIPE` needs nothing but uv; the page's recipes need Node too.
set positional-arguments

# Tests and benchmarks start many processes, which should find bytecode as they do after an install.
export PYTHONDONTWRITEBYTECODE := ""

run := "uv run --locked --all-groups --extra tensorflow"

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

# Measure speed; name groups, as in docs/speed.md, to run only those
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

# Learn the shipped styles again. The two books of songs teach each other; the last strengths are best on the `valid` pieces
styles music="../shared/music/styles":
    #!/bin/sh -e
    work=$(mktemp -d) shipped=core/descant/styles
    chorales="Chorales by J. S. Bach (public domain), from JSB Chorales (Boulanger-Lewandowski, Bengio and Vincent, 2012)"
    songs="Songs by Franz Schubert and Johannes Brahms, from the OpenScore Lieder Corpus (CC0)"
    learn() { {{run}} descant learn --seed 1 "$@"; }
    learn "$1/bach" -o "$work/bach.npz" --steps 300 --credit "$chorales" --licence "public domain"
    learn "$1/brahms" -o "$work/draft.npz" --steps 300
    learn "$1/schubert" -o "$work/schubert.npz" --from "$work/draft.npz" --steps 600 --credit "$songs" --licence CC0
    learn "$1/brahms" -o "$work/brahms.npz" --from "$work/schubert.npz" --steps 600 --credit "$songs" --licence CC0
    cp "$work/bach.npz" "$shipped"
    {{run}} descant blend "$work/schubert.npz:0.9" -o "$shipped/schubert.npz"
    {{run}} descant blend "$work/brahms.npz:0.8" -o "$shipped/brahms.npz"
