# Builds the plugin and the double-click bundle of the bridge. A version tag also drafts a release that holds them.
# The Linux commands have been run by hand. The Windows and macOS jobs have not yet run on the real thing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # Every system builds with Debian 12's DPF, the one that the tests run.
  CONFIGURE: cmake -S bridge/plugin -B build -G Ninja -DCMAKE_BUILD_TYPE=MinSizeRel
  FOR_MACS: -DCMAKE_OSX_ARCHITECTURES=arm64;x86_64 -DCMAKE_OSX_DEPLOYMENT_TARGET=11.0

jobs:
  plugin-linux:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: bridge/plugin/install.sh
      - run: tar -czf descant-plugin-linux-x86_64.tar.gz -C bridge/plugin/build/release/bin .
      - uses: actions/upload-artifact@v4
        with:
          name: release-plugin-linux
          path: descant-plugin-*
      - run: tar -czf dpf.tar.gz --dereference --exclude=DejaVuSans.ttf -C /usr/share dpf
      - uses: actions/upload-artifact@v4
        with:
          name: dpf
          path: dpf.tar.gz

  plugin-windows:
    needs: plugin-linux
    runs-on: windows-2022
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          pacboy: gcc:p cmake:p ninja:p boost:p nlohmann-json:p
      - uses: actions/download-artifact@v4
        with:
          name: dpf
      - run: |
          tar -xzf dpf.tar.gz
          $CONFIGURE -DDPF_DIR="$PWD/dpf"
          cmake --build build
          cd build/bin
          cmake -E tar cf ../../descant-plugin-windows-amd64.zip --format=zip Descant.*
      - uses: actions/upload-artifact@v4
        with:
          name: release-plugin-windows
          path: descant-plugin-*

  plugin-macos:
    needs: plugin-linux
    runs-on: macos-14
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dpf
      - run: brew install boost nlohmann-json ninja
      - name: Build LV2, VST3 and CLAP
        run: |
          read -ra options <<<"$FOR_MACS"
          tar -xzf dpf.tar.gz
          $CONFIGURE "${options[@]}" -DDPF_DIR="$PWD/dpf"
          cmake --build build
          codesign --force --sign - build/bin/Descant.{vst3,clap} build/bin/Descant.lv2/*.so
          mv build/bin plugins
      # Debian's DPF is older than its Audio Unit support. The variable is the address of a newer one: a .tar.gz with one
      # top folder and its submodules.
      - name: Build and validate the Audio Unit
        if: vars.DPF_WITH_AUDIO_UNIT
        env:
          ADDRESS: ${{ vars.DPF_WITH_AUDIO_UNIT }}
        run: |
          read -ra options <<<"$FOR_MACS"
          rm -r dpf build
          mkdir dpf
          curl --fail --location "$ADDRESS" | tar -xz --strip-components=1 -C dpf
          $CONFIGURE "${options[@]}" -DDPF_DIR="$PWD/dpf" -DDESCANT_FORMATS=au
          cmake --build build --target Descant-au
          codesign --force --sign - build/bin/Descant.component
          ditto build/bin/Descant.component ~/Library/Audio/Plug-Ins/Components/Descant.component
          auval -v aumi Dsc1 Dsct
          mv build/bin/Descant.component plugins
      - if: ${{ !vars.DPF_WITH_AUDIO_UNIT }}
        run: echo "::warning::No Audio Unit was built, because the variable DPF_WITH_AUDIO_UNIT is not set."
      - run: tar -czf descant-plugin-macos-universal.tar.gz -C plugins .
      - uses: actions/upload-artifact@v4
        with:
          name: release-plugin-macos
          path: descant-plugin-*

  bridge:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.12" # the last with wheels for MIDI ports
      - run: uv run --no-project --with . --with "pyinstaller>=6,<7" python bridge/bundle/build.py dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-bridge-${{ matrix.system }}
          path: dist/descant-bridge-*

  draft:
    if: github.ref_type == 'tag'
    needs: [plugin-linux, plugin-windows, plugin-macos, bridge]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes descant-*
        env:
          GH_TOKEN: ${{ github.token }}
