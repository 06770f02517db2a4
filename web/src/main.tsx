import { render } from "preact";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/cards.css";
import "./alerts/alerts.css";
import "./cameras/cameras.css";
import "./counts/counts.css";
import "./diagnostics/diagnostics.css";
import "./events/events.css";
import "./history/history.css";
import "./history/timeline.css";
import "./setup/setup.css";
import "./shell/shell.css";
import "./speech/speech.css";
import "./status/status.css";
import { App } from "./app.tsx";

render(<App />, document.getElementById("app") ?? document.body);
