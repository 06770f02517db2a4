import type { Camera } from "../../../api/types.ts";
import { Card } from "../../../ui/card.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { withArticle } from "../../../ui/wording.ts";
import type { Editor } from "../editor.ts";
import { placeAt } from "./figure.tsx";

/** On the picture, numbered as in the list. */
export function DismissedBoxes({ camera: { dismissed = [] } }: { camera: Camera }) {
  return dismissed.map(({ box: [left = 0, top = 0, width = 0, height = 0] }, index) => (
    <span
      key={index}
      class="dismissed-box"
      data-kind="label"
      aria-hidden="true"
      style={{ ...placeAt([left, top]), width: `${width * 100}%`, height: `${height * 100}%` }}
    >
      {index + 1}
    </span>
  ));
}

export function DismissedCard({ editor }: { editor: Editor }) {
  const { dismissed = [] } = editor.camera;
  if (dismissed.length === 0) return null;
  return (
    <Card title="Silenced things" about="Each raises nothing while it stays in its box. Remove one to hear of it again.">
      <ul class="shape-list">
        {dismissed.map(({ label }, index) => {
          const name = `${index + 1}. Not ${withArticle(label)}`;
          return (
            <li key={name} data-kind="label">
              <span class="shape-row">
                <span class="swatch" />
                <bdi>{name}</bdi>
              </span>
              <IconButton
                icon="remove"
                label={`Remove ${name}`}
                onClick={() => void editor.change({ dismissed: dismissed.toSpliced(index, 1) })}
              />
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
