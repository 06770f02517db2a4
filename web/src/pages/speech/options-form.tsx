import { useId } from "preact/hooks";
import type { Language } from "../../api/types.ts";
import { Field } from "../../ui/field.tsx";
import { SelectField } from "../../ui/select-field.tsx";
import type { Options } from "./options.ts";
import { languageName } from "./wording.ts";

/** About as much as Whisper reads. The microphone's prompt must also fit in a URL. */
const longestPrompt = 800;

const speakerCounts: [string, string][] = [
  ["", "Not labelled"],
  ["auto", "Detect"],
  ...Array.from({ length: 11 }, (_, index): [string, string] => [`${index + 2}`, `${index + 2} speakers`]),
];

interface Props {
  options: Options;
  languages: Language[];
  /** The server's language for requests that name none. */
  fallback: string;
  locked: boolean;
  onChange: (options: Options) => void;
}

export function OptionsForm({ options, languages, fallback, locked, onChange }: Props) {
  const id = useId();
  const named = languages.map(({ code }) => ({ code, name: languageName(code, languages) }));
  return (
    <fieldset class="options" aria-label="Options" disabled={locked}>
      <div class="field">
        <label for={id}>Language</label>
        <select
          id={id}
          value={options.language}
          onChange={(event) => onChange({ ...options, language: event.currentTarget.value })}
        >
          <option value="">{fallback ? `Default (${languageName(fallback, languages)})` : "Detect"}</option>
          {named
            .sort((one, other) => one.name.localeCompare(other.name))
            .map(({ code, name }) => (
              <option key={code} value={code}>
                {name}
              </option>
            ))}
        </select>
      </div>
      <SelectField
        label="Speakers"
        value={options.speakers}
        options={speakerCounts}
        onChange={(speakers) => onChange({ ...options, speakers })}
      />
      <div class="field">
        <label for={`${id}-terms`}>Names and terms</label>
        <textarea
          id={`${id}-terms`}
          rows={1}
          placeholder="Zoë, Kubernetes"
          spellcheck={false}
          value={options.keywords}
          onInput={(event) => onChange({ ...options, keywords: event.currentTarget.value })}
        />
      </div>
      <Field
        label="Prompt"
        placeholder="A sample of style"
        maxLength={longestPrompt}
        value={options.prompt}
        onInput={(prompt) => onChange({ ...options, prompt })}
      />
      <label class="check">
        <input
          type="checkbox"
          checked={options.translate}
          disabled={languages.length === 1}
          onChange={(event) => onChange({ ...options, translate: event.currentTarget.checked })}
        />
        Translate to English
      </label>
    </fieldset>
  );
}
