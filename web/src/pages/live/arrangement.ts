import { useState } from "preact/hooks";
import type { Camera } from "../../api/types.ts";
import { loadStored, store } from "../../ui/storage.ts";

const storageKey = "watchword.arrangement";

/** Those that the order does not name come last. */
export function inOrder<T extends { id: string }>(cameras: T[], order: string[]): T[] {
  const place = ({ id }: T) => (order.includes(id) ? order.indexOf(id) : order.length);
  return cameras.toSorted((a, b) => place(a) - place(b));
}

/** `id` takes the place of `target`. */
export function moved(order: string[], id: string, target: string): string[] {
  if (!order.includes(id) || !order.includes(target)) return order;
  return order.filter((each) => each !== id).toSpliced(order.indexOf(target), 0, id);
}

/** The group that this browser shows, and its order of the cameras. */
export function useArrangement(cameras: Camera[]) {
  const [saved, setSaved] = useState(() => loadStored(storageKey, { group: "", order: [] as string[] }));
  const all = inOrder(cameras, saved.order);
  const groups = [...new Set(cameras.flatMap(({ groups }) => groups ?? []))];
  const group = groups.includes(saved.group) ? saved.group : "";
  function save(change: Partial<typeof saved>) {
    setSaved({ ...saved, ...change });
    store(storageKey, { ...saved, ...change });
  }
  return {
    groups,
    group,
    shown: all.filter(({ groups }) => group === "" || groups?.includes(group)),
    choose: (group: string) => save({ group }),
    move: (id: string, target: string) => save({ order: moved(all.map(({ id }) => id), id, target) }),
  };
}
