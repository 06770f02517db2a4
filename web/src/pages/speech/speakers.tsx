import { useMemo, useState } from "preact/hooks";
import { ApiError } from "../../api/client.ts";
import { Field } from "../../ui/field.tsx";
import { FormDialog, useForm } from "../../ui/form-dialog.tsx";
import { Icon } from "../../ui/icon.tsx";
import { type Correct, renaming } from "./corrections.ts";
import { speakersOf, type Transcript } from "./transcript.ts";

const colours = 6;
const longestName = 60;

/** The class that sets a speaker's colour. */
export const colourOf = (name: string, speakers: string[]) => `voice-${speakers.indexOf(name) % colours}`;

interface DialogProps {
  name: string;
  others: string[];
  correct: Correct;
  onClose: () => void;
}

function RenameDialog({ name, others, correct, onClose }: DialogProps) {
  const form = useForm({ name: "" });
  const typed = form.typed.name.toWellFormed().replace(/\s+/g, " ").trim();
  const merges = others.includes(typed);
  function rename() {
    if (typed === "") return Promise.reject(new ApiError("Give a name.", 400, "name"));
    correct(renaming(name, typed));
    return Promise.resolve();
  }
  return (
    <FormDialog title={`Rename “${name}”`} form={form} action={merges ? "Merge" : "Rename"} onSubmit={rename} onClose={onClose}>
      <Field
        label="Name"
        required
        maxLength={longestName}
        hint={merges ? "Another speaker has that name. The two become one for good." : "It changes in the whole transcript."}
        {...form.text("name")}
      />
    </FormDialog>
  );
}

/** Those who speak in a transcript. Without `correct` they cannot be renamed yet. */
export function Speakers({ transcript: { segments, speakers }, correct }: { transcript: Transcript; correct: Correct | null }) {
  const [renamed, setRenamed] = useState<string | null>(null);
  const heard = useMemo(() => speakersOf(segments), [segments]);
  if (heard.length === 0) return null;
  return (
    <div class="speakers" role="group" aria-label="Speakers in the transcript">
      {speakers.map(
        (name, index) =>
          heard.includes(name) && (
            // By its index, it keeps the focus when its name changes.
            <button
              key={index}
              type="button"
              class={colourOf(name, speakers)}
              aria-label={`Rename ${name}`}
              disabled={!correct}
              onClick={() => setRenamed(name)}
            >
              <bdi>{name}</bdi>
              {correct && <Icon name="edit" />}
            </button>
          ),
      )}
      {renamed !== null && correct && (
        <RenameDialog
          name={renamed}
          others={heard.filter((name) => name !== renamed)}
          correct={correct}
          onClose={() => setRenamed(null)}
        />
      )}
    </div>
  );
}
