import { render } from "preact";
import { looping } from "../state/settings";
import { Arena } from "./Arena";
import { listenToKeys } from "./keys";
import { enter } from "./session";
import "../styles/base.css";
import "../styles/stage.css";
import "./arena.css";

looping.value = false;
render(<Arena />, document.body);
listenToKeys();
void enter();
