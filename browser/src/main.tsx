import { effect } from "@preact/signals";
import { render } from "preact";
import { keepReading } from "./actions/reading";
import { listenToPlaying } from "./sound/input";
import { keepSaved } from "./state/saved";
import { dark } from "./state/settings";
import { App } from "./ui/App";
import { listenToShortcuts } from "./ui/shortcuts";
import "./styles/base.css";

import "./styles/stage.css";
import "./styles/panels.css";
import "./styles/layout.css";

await keepSaved();
effect(() => void (document.documentElement.dataset.theme = dark.value ? "dark" : "light"));
render(<App />, document.body);
keepReading();
listenToPlaying();
listenToShortcuts();
