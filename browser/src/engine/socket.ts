/** The websocket of the bridge that served this page. It reconnects by itself. */
import type { Listener, ProtocolEvent, Transport } from "./messages";

const RETRY_MS = 1000;
const LOST = "The bridge is not running. Start `descant serve` again; this page reconnects by itself.";

export function connectToBridge(listener: Listener): Transport {
  const url = new URL(".", location.href);
  url.search = location.search; // the token of a bridge that other computers may reach
  url.protocol = url.protocol.replace("http", "ws");
  let socket: WebSocket;

  function connect() {
    socket = new WebSocket(url);
    socket.onopen = () => {
      socket.send(JSON.stringify({ type: "daw.watch" }));
      listener.onStatus({ state: "ready", progress: 1, engine: "native", message: "" });
    };
    socket.onmessage = ({ data }: MessageEvent<string>) => listener.onEvent(JSON.parse(data) as ProtocolEvent);
    socket.onclose = () => {
      listener.onStatus({ state: "offline", progress: 0, engine: null, message: LOST });
      setTimeout(connect, RETRY_MS);
    };
  }

  connect();
  return { send: (message) => socket.send(JSON.stringify(message)) };
}
