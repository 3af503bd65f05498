/** Keeps the work in the browser's own database. docs/page.md describes the format. */
import { batch, effect, type Signal } from "@preact/signals";
import { get, set } from "idb-keyval";
import { dragging, muted, soloed, targets } from "./focus";
import { complain, tell } from "./notices";
import { SETTINGS } from "./settings";
import { restoreStyleFiles } from "./styles";
import { chosen, commit, run, work, type Work } from "./work";

const VERSION = 1;
const KEY = "descant";
const CHOICES: Record<string, Signal<unknown>> = { ...SETTINGS, chosen, muted, soloed, targets };

interface Saved {
  version: number;
  work: Work;
  choices: Record<string, unknown>;
}

/** Restores the saved work, and saves every change from then on. */
export async function keepSaved(): Promise<void> {
  // Tabs share the one save, so each follows the others: a stale one would overwrite newer work.
  const otherTabs = new BroadcastChannel(KEY);
  let restoring = true;

  async function restore(adopt: (saved: Work) => void): Promise<void> {
    const [saved] = await Promise.all([get<Saved>(KEY), restoreStyleFiles()]);
    if (saved && saved.version !== VERSION) throw new Error("it was saved by a newer Descant");
    restoring = true;
    batch(() => {
      if (!saved) return;
      adopt(saved.work);
      for (const [name, choice] of Object.entries(CHOICES)) choice.value = saved.choices[name] ?? choice.value;
    });
    restoring = false;
  }

  const stopSaving = effect(() => {
    const choices = Object.fromEntries(Object.entries(CHOICES).map(([name, choice]) => [name, choice.value]));
    const saved: Saved = { version: VERSION, work: work.value, choices };
    if (dragging.value || restoring) return;
    set(KEY, saved).then(
      () => otherTabs.postMessage(null),
      (error) => complain("Your work could not be saved", error, "Download it before you close this tab."),
    );
  });

  function giveUp(error: unknown): void {
    stopSaving();
    complain("Your saved work could not be read", error, "It is left as it is, so download what you make here.");
  }

  otherTabs.onmessage = () => {
    restore((saved) => {
      run.value?.stop();
      commit(saved, otherTabs);
      tell("Showing the changes made in another tab");
    }).catch(giveUp);
  };
  await restore((saved) => (work.value = saved)).catch(giveUp);
}
