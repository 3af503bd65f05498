// Cuts FluidR3Mono down to the page's SoundFont. Samples are copied as they are, never encoded again.
//   node sounds/cut.js /usr/share/sounds/sf3/FluidR3Mono_GM.sf3   (Debian's fluidr3mono-gm-soundfont)
import { readFileSync, writeFileSync } from "node:fs";
import { argv } from "node:process";
import { URL } from "node:url";
import { SoundBankLoader } from "spessasynth_core";

// The piano, and the instruments of the parts that Descant adds by name, keep every sample.
const WHOLE = [0, 4, 33, 73];
// In the others, samples within about this many semitones are all played by the middle one.
const WIDEST_GROUP = 10;
const DRUM_KITS = [0];
const DRUM_KEYS = { min: 35, max: 82 };

// Each program on the left is played for those on the right.
const STAND_INS = {
  0: [1, 3],
  4: [2, 5],
  9: [10],
  11: [8, 96, 98],
  12: [13],
  16: [17, 18],
  20: [19, 23],
  22: [21],
  25: [15, 99],
  27: [26, 31, 103],
  29: [30, 84],
  33: [34, 35, 36, 37],
  40: [41, 110],
  42: [43],
  46: [45],
  52: [53, 54, 85, 91],
  56: [59],
  57: [60],
  62: [61],
  65: [64, 66, 67],
  68: [69, 109, 111],
  71: [70],
  73: [72, 74, 75, 77, 79, 82],
  81: [83],
  89: [92, 93, 102],
  90: [88, 100, 97, 101],
  104: [105],
  107: [106],
  112: [123, 124],
  122: [125, 126],
};

const bank = SoundBankLoader.fromArrayBuffer(new Uint8Array(readFileSync(argv[2])).buffer);
for (const preset of [...bank.presets]) {
  if (preset.isGMGSDrum ? !DRUM_KITS.includes(preset.program) : preset.bankMSB) bank.deletePreset(preset);
}
const melodic = (program) => bank.presets.find((preset) => !preset.isGMGSDrum && preset.program === program);
const instrumentsOf = (presets) => new Set(presets.flatMap(({ zones }) => zones.map((zone) => zone.instrument)));

for (const [kept, programs] of Object.entries(STAND_INS)) {
  for (const program of programs) playAs(melodic(program), melodic(Number(kept)));
}
const kits = instrumentsOf(bank.presets.filter((preset) => preset.isGMGSDrum));
const whole = instrumentsOf(WHOLE.map(melodic));
for (const instrument of instrumentsOf(bank.presets)) {
  if (kits.has(instrument)) dropZones(instrument, ({ keyRange }) => !overlap(keyRange, DRUM_KEYS));
  else if (!whole.has(instrument)) thin(instrument);
}
bank.removeUnusedElements();
bank.soundBankInfo.name = "Descant (cut from FluidR3Mono)";

const folder = new URL("../public/sounds/", import.meta.url);
writeFileSync(new URL("descant.sf3", folder), new Uint8Array(bank.writeSF2()));
writeFileSync(new URL("LICENSE.txt", folder), bank.soundBankInfo.comment, "latin1");

function playAs(preset, relative) {
  while (preset.zones.length) preset.deleteZone(0);
  preset.globalZone.copyFrom(relative.globalZone);
  for (const zone of relative.zones) preset.createZone(zone.instrument).copyFrom(zone);
}

function thin(instrument) {
  const groups = [];
  for (const zone of instrument.zones.toSorted((a, b) => a.keyRange.min - b.keyRange.min)) {
    const joins = (group) =>
      group.at(-1).keyRange.max + 1 === zone.keyRange.min &&
      sameLayer(group[0], zone) &&
      zone.keyRange.min - group[0].keyRange.max < WIDEST_GROUP;
    const group = groups.find(joins);
    if (group) group.push(zone);
    else groups.push([zone]);
  }
  const kept = groups.map((group) => {
    const middle = group[group.length >> 1];
    middle.keyRange = { min: group[0].keyRange.min, max: group.at(-1).keyRange.max };
    return middle;
  });
  dropZones(instrument, (zone) => !kept.includes(zone));
}

function dropZones(instrument, unwanted) {
  for (const zone of instrument.zones.filter(unwanted)) instrument.deleteZone(instrument.zones.indexOf(zone), true);
}

function sameLayer(a, b) {
  return a.velRange.min === b.velRange.min && a.velRange.max === b.velRange.max;
}

function overlap(a, b) {
  return a.min <= b.max && b.min <= a.max;
}
