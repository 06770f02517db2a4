import { useId } from "preact/hooks";
import type { Language } from "../../api/types.ts";
import { Field } from "../../ui/field.tsx";
import type { Options } from "./options.ts";
import { languageName } from "./wording.ts";

/** About as much as Whisper reads. The microphone's prompt must also fit in a URL. */
const longestPrompt = 800;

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
      <label class="check">
        <input
          type="checkbox"
          checked={options.translate}
          disabled={languages.length === 1}
          onChange={(event) => onChange({ ...options, translate: event.currentTarget.checked })}
        />
        Translate to English
      </label>
      <Field
        label="Prompt"
        placeholder="Optional: names and terms to expect"
        maxLength={longestPrompt}
        value={options.prompt}
        onInput={(prompt) => onChange({ ...options, prompt })}
      />
    </fieldset>
  );
}
