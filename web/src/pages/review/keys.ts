/** 1 for a key that goes to the next visit, -1 for the previous, and else 0. */
export function stepOf({ key, altKey, ctrlKey, metaKey }: KeyboardEvent): number {
  if (altKey || ctrlKey || metaKey) return 0;
  return ["ArrowRight", "j"].includes(key) ? 1 : ["ArrowLeft", "k"].includes(key) ? -1 : 0;
}

/** Moves the focus from card to card. */
export function stepThroughCards(event: KeyboardEvent): void {
  const step = stepOf(event);
  if (step === 0 || (event.target instanceof Element && event.target.closest("input, select, dialog"))) return;
  const cards = [...document.querySelectorAll<HTMLElement>("[data-visit]")];
  const at = cards.findIndex((card) => card === document.activeElement);
  cards[at < 0 ? 0 : at + step]?.focus();
  event.preventDefault();
}
