import type { ClusterNode } from "../api/nodes.ts";
import { href } from "../route.ts";
import { Banner } from "../ui/banner.tsx";
import { quotedList } from "../ui/wording.ts";

/** A node that was stopped on purpose gets none. */
export function NodeBanner({ nodes }: { nodes: ClusterNode[] }) {
  const down = nodes.filter(({ state }) => state === "down").map(({ name }) => name);
  if (down.length === 0) return null;
  const [title, whose] =
    down.length === 1 ? [`Node ${quotedList(down)} is down`, "Its"] : [`Nodes ${quotedList(down)} are down`, "Their"];
  return (
    <Banner warning title={title}>
      <p>
        {whose} cameras go to the nodes that are up, and {whose.toLowerCase()} footage is out of reach.{" "}
        <a href={href({ page: "diagnostics" })}>See the nodes</a>
      </p>
    </Banner>
  );
}
