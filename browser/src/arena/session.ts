/** One listener's way through the matches: hear both sides, vote, and learn who they were. */
import { batch, computed, effect, signal } from "@preact/signals";
import { openLink, RequestError, type Link } from "../engine/link";
import type { Site } from "../engine/messages";
import { play, playhead, playing, stop } from "../sound/player";
import { moveCursor } from "../state/focus";
import { complain, notice, tell } from "../state/notices";
import { work } from "../state/work";
import { lengthsOf, SIDES, songOf, type Choice, type Match, type Side, type Verdict } from "./match";

/** True where the page came from a file host, or from a bridge that is not the arena's. */
export const unserved = signal(false);
export const match = signal<Match | null>(null);
export const verdict = signal<(Verdict & { choice: Choice }) | null>(null);
export const waiting = signal(true);
/** The side that plays, or played last. */
export const current = signal<Side>(0);
/** The sides whose answer has begun to sound. */
export const heard = signal<readonly Side[]>([]);
export const mayVote = computed(() => heard.value.length === SIDES.length && !verdict.value && !waiting.value);

const LOST = "The arena is not running. Start “descant arena” again; this page reconnects by itself";
let link: Link | undefined;

export async function enter(): Promise<void> {
  const site = (await (await fetch("site.json")).json()) as Site;
  if (!site.bridge) return void (unserved.value = true);
  const { status } = (link = openLink());
  const connected = computed(() => status.value.state);
  connected.subscribe((state) => {
    if (state === "offline") tell(LOST, "waiting");
    // A match is open only as long as the arena that made it runs.
    else if (state === "ready") void fetchMatch();
  });
  effect(() => {
    const side = current.peek();
    const answering = match.value && (playhead.value ?? 0) >= lengthsOf(match.value).brief;
    if (answering && !heard.peek().includes(side)) heard.value = [...heard.peek(), side];
  });
}

/** Without a beat: from the top at first, and then from the bar before the answer. */
export function listen(side: Side, beat?: number): void {
  if (!match.value) return;
  if (beat === undefined && playing.value && current.value === side) return stop();
  const { brief, bar } = lengthsOf(match.value);
  stop();
  current.value = side;
  work.value = { song: songOf(match.value, side), takes: [] };
  moveCursor({ beat: beat ?? (heard.value.length ? brief - bar : 0) });
  void play();
}

/** Stops, or plays the side that is yet to be heard. */
export function togglePlay(): void {
  if (playing.value) stop();
  else listen(SIDES.find((side) => !heard.value.includes(side)) ?? current.value);
}

export async function vote(choice: Choice): Promise<void> {
  if (verdict.value || waiting.value) return;
  if (!mayVote.value) return tell("Hear both answers first");
  await ask<Verdict>("The vote was not counted", { type: "arena.vote", match: match.value!.match, choice }, (told) => {
    verdict.value = { ...told, choice };
  });
}

/** Before the vote, this skips the match, and its contestants are never told. */
export async function next(): Promise<void> {
  if (!waiting.value && (await fetchMatch())) listen(0);
}

function fetchMatch(): Promise<boolean> {
  return ask<Match>("There is no match", { type: "arena.match" }, (offered) => {
    stop();
    [match.value, verdict.value, heard.value] = [offered, null, []];
  });
}

async function ask<Answer>(
  failure: string,
  request: Parameters<Link["request"]>[0],
  take: (answer: Answer) => void,
): Promise<boolean> {
  waiting.value = true;
  try {
    const answer = (await link!.request(request)) as Answer;
    batch(() => {
      notice.value = null;
      take(answer);
    });
    return true;
  } catch (error) {
    if (error instanceof RequestError && error.field === "type") unserved.value = true;
    else if (link!.status.value.state === "ready") complain(failure, error);
    return false;
  } finally {
    waiting.value = false;
  }
}
