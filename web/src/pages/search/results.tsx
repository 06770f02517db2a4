import { useEffect, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../../api/client.ts";
import { useAction } from "../../ui/hooks.ts";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { counted } from "../../ui/wording.ts";
import { chipsOf, type Filters } from "./filters.ts";
import { fetchTracks, type TrackPage } from "./requests.ts";
import { TrackCard } from "./track-card.tsx";

function emptyAdvice(filters: Filters): string {
  if (filters.similar_to) return "No other track of this kind has a picture to compare.";
  if (filters.q) return "Words that are no filter are looked for in what was said. Remove a filter to find more.";
  if (filters.colour) return "Colours are not known under infrared. Remove a filter to find more.";
  return chipsOf(filters).length > 0 ? "Remove a filter to find more." : "Whatever passes a camera is listed here once it has gone.";
}

/** Give it a new key for each search. */
export function Results({ filters: given }: { filters: Filters }) {
  const [filters] = useState(given);
  const [page, setPage] = useState<TrackPage | null>(null);
  const [error, setError] = useState<ApiError | null>(null);
  const more = useAction();

  useEffect(() => {
    fetchTracks(filters).then(setPage, (failure: unknown) => setError(asApiError(failure)));
  }, [filters]);

  if (error) {
    return (
      <Notice icon="warning" title="The search failed">
        <p role="alert">
          {error.status === 404 ? "That track has not ended yet, or has been deleted. Remove the filter, or try later." : error.message}
        </p>
      </Notice>
    );
  }
  if (!page) return <Notice title="Searching" />;

  const { tracks, next, original, describing } = page;
  async function extend(cursor: string) {
    const older = await fetchTracks(filters, cursor);
    setPage({ ...older, tracks: [...tracks, ...older.tracks] });
  }
  return (
    <section class="search-results" aria-label="Results">
      <p class="hint" role="status">
        {tracks.length > 0 && `${counted(tracks.length, "track")}${next ? " so far" : ""}, `}
        {tracks.length > 0 && (original ? "the most alike first. Clothes and paint are compared, not faces." : "newest first.")}
        {describing && " Some tracks are still being described, and were not searched."}
      </p>
      <ul class="found-grid">
        {original && <TrackCard track={original} original />}
        {tracks.map((track) => (
          <TrackCard key={`${track.id} ${track.end}`} track={track} />
        ))}
      </ul>
      {tracks.length === 0 && (
        <Notice icon="search" title={next ? "Nothing found so far" : "Nothing found"}>
          <p>{emptyAdvice(filters)}</p>
        </Notice>
      )}
      <ErrorText error={more.error} />
      {next && (
        <button type="button" class="button" aria-disabled={more.busy} onClick={() => more.run(() => extend(next))}>
          Search further back
        </button>
      )}
    </section>
  );
}
