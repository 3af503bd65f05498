import { Notices } from "../ui/Notices";
import { SIDES, type Choice } from "./match";
import { Ratings } from "./Ratings";
import { match, mayVote, next, unserved, verdict, vote, waiting } from "./session";
import { SideCard } from "./SideCard";

const CHOICES: [Choice, string][] = [
  ["a", "A is better"],
  ["tie", "Tie"],
  ["b", "B is better"],
];

export function Arena() {
  return (
    <>
      <header>
        <h1>
          <img src="icon.svg" alt="" />
          Descant <span>arena</span>
        </h1>
        {!unserved.value && (
          <button class={verdict.value ? "primary" : "quiet"} disabled={waiting.value} onClick={() => void next()}>
            {verdict.value ? "Next match" : "Skip"} <kbd>N</kbd>
          </button>
        )}
      </header>
      {unserved.value ? <HowToStart /> : <Contest />}
      <Notices />
    </>
  );
}

function Contest() {
  const [offered, told] = [match.value, verdict.value];
  if (!offered) return null;
  const facts = `${offered.bpm} BPM in ${offered.meter.join("/")}`;
  return (
    <main>
      <div class="question" aria-live="polite">
        <h2>{!told ? "Which would you rather hear?" : told.choice === "tie" ? "A tie" : "Your vote is in"}</h2>
        {told ? (
          <p>{`${told.source}, ${facts}, seed ${told.seed}`}</p>
        ) : (
          <p>
            Two answers to the same {offered.prompt_bars} bars, at {facts}. Press <kbd>A</kbd> and <kbd>B</kbd> to hear
            them, or click a bar.
          </p>
        )}
      </div>
      {SIDES.map((side) => (
        <SideCard key={side} match={offered} side={side} />
      ))}
      {told ? <Ratings {...told} /> : <Ballot />}
    </main>
  );
}

function Ballot() {
  return (
    <div class="ballot">
      {CHOICES.map(([choice, label], index) => (
        <button key={choice} disabled={!mayVote.value} onClick={() => void vote(choice)}>
          {label} <kbd>{index + 1}</kbd>
        </button>
      ))}
      <p>{mayVote.value ? "Who wrote which is told after your vote." : "Hear both answers, then vote."}</p>
    </div>
  );
}

function HowToStart() {
  return (
    <main class="how-to-start">
      <h2>The arena needs its own bridge</h2>
      <p>
        Two contestants continue the same music, and you vote without knowing which is which. A server on your computer
        keeps that secret, and your votes. With Descant installed, run:
      </p>
      <pre>descant arena</pre>
      <p>It opens the arena in your browser.</p>
      <a href="./">Back to Descant</a>
    </main>
  );
}
