import type { Overload } from "../api/types.ts";
import { Banner } from "../ui/banner.tsx";

/** In the server's order. Each step includes those before it. */
export const cuts = [
  "fewer whole-picture searches",
  "slower previews",
  "labels come later",
  "no live guesses or low-priority speech",
  "quiet cameras are checked on keyframes only",
];

export function OverloadBanner({ overload: { step, reason } }: { overload: Overload }) {
  if (step === 0) return null;
  return (
    <Banner warning title={`Overloaded: step ${step} of ${cuts.length}`}>
      <p>
        Since {reason}: {cuts.slice(0, step).join("; ")}. It goes back by itself. If this lasts, give cameras a smaller
        analysis stream.
      </p>
    </Banner>
  );
}
