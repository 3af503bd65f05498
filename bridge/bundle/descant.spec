# What PyInstaller packs; build.py runs it. A folder starts at once, where a single file would unpack itself each time.
import sys
from importlib.metadata import version

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

analysis = Analysis(
    ["app.py"],
    hiddenimports=[*collect_submodules("descant_cli"), "mido.backends.rtmidi"],
    datas=[
        *copy_metadata("descant"),
        *collect_data_files("descant"),
        *collect_data_files("descant_site"),
        *collect_data_files("descant_daws", include_py_files=True),  # Live runs these sources
    ],
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="descant", console=sys.platform != "darwin")
folder = COLLECT(program, analysis.binaries, analysis.datas, name="Descant")
BUNDLE(  # on macOS alone
    folder,
    name="Descant.app",
    bundle_identifier="app.descant.bridge",
    version=version("descant"),
    info_plist={"LSBackgroundOnly": True},
)
