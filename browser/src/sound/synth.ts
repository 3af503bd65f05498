/** The sampled instruments. They load when the first sound is wanted. */
import { signal } from "@preact/signals";
import type { WorkletSynthesizer } from "spessasynth_lib";
import type { Track } from "../song/song";
import { complain } from "../state/notices";
import { ALL_SOUND_OFF, VOLUME } from "./messages";

/** Past the 16 channels that play, and never heard. */
const SILENT_CHANNEL = { melodic: 16, drums: 17 };
const GAIN = 1.6;

export const soundsLoading = signal(false);

let context: AudioContext | undefined;
let loading: Promise<boolean> | undefined;
let synth: WorkletSynthesizer | undefined;
const unpacked = new Set<number>();

/** Its time is the page's one clock. Browsers start it only after a click or a key. */
export function clock(): AudioContext {
  context ??= new AudioContext();
  if (context.state === "suspended") void context.resume();
  return context;
}

/** False, after a message, if the sounds could not be had. */
export function loadSounds(): Promise<boolean> {
  return (loading ??= load(clock())
    .then(() => true)
    .catch((error) => {
      complain("The sounds could not be loaded", error, "Check your connection, then press Play again.");
      loading = undefined;
      return false;
    })
    .finally(() => (soundsLoading.value = false)));
}

/** False, and nothing is played, while the sounds are not loaded. */
export function sendToSynth(message: number[], time: number): boolean {
  synth?.sendMessage(message, 0, { time });
  return Boolean(synth);
}

/** A sample is unpacked when it first sounds, which would make playback stumble. So sound them all, silently. */
export async function unpackSamples(tracks: readonly Track[]): Promise<void> {
  if (!synth) return;
  for (const { drums, program, notes } of tracks) {
    const channel = drums ? SILENT_CHANNEL.drums : SILENT_CHANNEL.melodic;
    synth.programChange(channel, program ?? 0);
    for (const [, , pitch, velocity] of notes) {
      const sound = (drums ? 128 : (program ?? 0)) * 128 + pitch;
      if (unpacked.has(sound)) continue;
      unpacked.add(sound);
      synth.noteOn(channel, pitch, velocity);
      synth.controllerChange(channel, ALL_SOUND_OFF, 0);
    }
  }
  await synth.getSnapshot(); // it answers in turn, so all of the above is done
}

async function load(context: AudioContext): Promise<void> {
  if (!isSecureContext) throw new Error("browsers allow them only on https:// and on localhost");
  soundsLoading.value = true;
  const [{ WorkletSynthesizer }, bank] = await Promise.all([
    import("spessasynth_lib"),
    fetch("sounds/descant.sf3"),
    context.audioWorklet.addModule("libraries/spessasynth-processor.js"),
  ]);
  if (!bank.ok) throw new Error(`the server answered ${bank.status}`);
  const made = new WorkletSynthesizer(context, { eventsEnabled: false });
  await made.soundBankManager.addSoundBank(await bank.arrayBuffer(), "descant");
  await made.isReady;
  for (const channel of Object.values(SILENT_CHANNEL)) {
    made.addNewChannel();
    made.midiChannels[channel]!.setDrums(channel === SILENT_CHANNEL.drums);
    made.controllerChange(channel, VOLUME, 0);
  }
  const gain = new GainNode(context, { gain: GAIN });
  made.connect(gain);
  const limiter = new DynamicsCompressorNode(context, { threshold: -6, knee: 4, ratio: 16 });
  gain.connect(limiter).connect(context.destination);
  synth = made;
}
