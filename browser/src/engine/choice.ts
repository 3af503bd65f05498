/** The user's choice of engine, from one visit to the next. A browser that forbids storage just forgets it. */
import { TAB_ENGINES, type EngineChoice } from "./messages";

const KEY = "descant.engine.v1";

export function recallChoice(): EngineChoice {
  try {
    return TAB_ENGINES.find((engine) => engine === localStorage.getItem(KEY)) ?? "auto";
  } catch {
    return "auto";
  }
}

export function rememberChoice(choice: EngineChoice) {
  try {
    localStorage.setItem(KEY, choice);
  } catch (error) {
    console.warn(error);
  }
}
