/** Running totals over every tile on the page. The players add to them and the status line reads them. */
export const frameMeter = { shown: 0, dropped: 0 };
