import { sentence } from "../../api/refusal.ts";
import type { ErrorBody } from "../../api/types.ts";

/** Why a transcript stopped short, and what to do about it. */
export interface Problem {
  title: string;
  text: string;
}

/** A proxy gives no code. */
type Refusal = Pick<ErrorBody, "message"> & { code: ErrorBody["code"] | null };

export function serverProblem({ message, code }: Refusal, retrySeconds = 0): Problem {
  const text = sentence(message);
  const wait = retrySeconds > 5 ? `Try again in ${Math.ceil(retrySeconds)} seconds.` : "Try again in a moment.";
  const patiently = /try again/i.test(text) ? text : `${text} ${wait}`;
  if (code === "overloaded") return { title: "The server is busy", text: patiently };
  if (code === "unavailable") return { title: "Speech is not available just now", text: patiently };
  if (code === "too_large") return { title: "Too much for this server", text };
  return { title: "Not transcribed", text };
}

const proxyErrors: Partial<Record<number, Refusal>> = {
  413: { code: "too_large", message: "A proxy in front of Watchword refused the file for its size. Raise its limit." },
  429: { code: "overloaded", message: "It has too many requests." },
  502: { code: "unavailable", message: "The proxy in front of Watchword cannot reach it." },
  503: { code: "unavailable", message: "The server answered with status 503." },
};

function errorIn(body: string): Refusal | undefined {
  try {
    const { error } = JSON.parse(body) as { error?: Partial<ErrorBody> };
    return typeof error?.message === "string" ? { message: error.message, code: error.code ?? null } : undefined;
  } catch {
    return undefined; // A proxy answers errors in its own format.
  }
}

export function httpProblem(status: number, body: string, retryAfter: string | null): Problem {
  const unknown = { code: null, message: `The server answered with status ${status}.` };
  return serverProblem(errorIn(body) ?? proxyErrors[status] ?? unknown, Number(retryAfter));
}

export const lostConnection: Problem = {
  title: "The connection was lost",
  text: "Check the network and that Watchword is running, then try again.",
};

export const blockedSocket: Problem = {
  title: "No connection for live speech",
  text: "Check that Watchword is running. If a proxy is in front of it, let that pass WebSockets.",
};

export const fallenBehind: Problem = {
  title: "The server fell too far behind",
  text: "It is overloaded, or the network is slow. Try again later, or make a recording and send that.",
};

export const tooManyTerms: Problem = {
  title: "Too many names and terms for the microphone",
  text: "Shorten the list, or make a recording and send that.",
};

export const unreadableFile: Problem = {
  title: "That cannot be read",
  text: "It may be a folder, or it was moved or changed. Choose a sound or video file.",
};

export const insecureOrigin: Problem = {
  title: "The microphone needs a secure address",
  text: "Browsers offer it only over HTTPS or on localhost. Put an HTTPS proxy in front of Watchword, or send a file.",
};

/** For what getUserMedia and the Web Audio API throw. */
export function microphoneProblem(error: unknown): Problem {
  switch (error instanceof Error ? error.name : "") {
    case "NotAllowedError":
    case "SecurityError":
      return {
        title: "The microphone is blocked",
        text: "Allow it for this site, by the icon beside the address, and for the browser in the system's settings.",
      };
    case "NotFoundError":
      return { title: "No microphone was found", text: "Connect one and try again, or send a file." };
    case "NotReadableError":
      return { title: "The microphone cannot be opened", text: "Close other programs that use it, then try again." };
    default:
      return { title: "The microphone did not start", text: `${sentence(String(error))} Reload and try again.` };
  }
}
