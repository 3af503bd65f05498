#!/usr/bin/env bash
# On Debian or Ubuntu: builds the plugin, and installs it for this user as LV2, VST3 and CLAP.
set -euo pipefail
cd "$(dirname "$0")"

mapfile -t packages <debian-packages.txt
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update
    $as_root apt-get install --yes --no-install-recommends "${packages[@]}"
fi

cmake -S . -B build/release -G Ninja -DCMAKE_BUILD_TYPE=MinSizeRel
cmake --build build/release
for format in lv2 vst3 clap; do
    mkdir -p "$HOME/.$format"
    # A new file, because writing over one that a DAW has loaded would crash it.
    cp --recursive --remove-destination "build/release/bin/Descant.$format" "$HOME/.$format/"
    echo "Installed $HOME/.$format/Descant.$format"
done

# A DAW does not see this shell's PATH, so the plugin is told where the command is.
if command=$(PATH="$PATH:$PWD/../../.venv/bin" command -v descant); then
    mkdir -p "$HOME/.config/descant"
    realpath --no-symlinks "$command" >"$HOME/.config/descant/command"
else
    echo "The descant command was not found. Install it, then run this again, so that the plugin can start the bridge."
fi
