import { Icon, type IconName } from "./icon.tsx";

interface Props {
  icon: IconName;
  label: string;
  /** For a switch. */
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, pressed, disabled, onClick }: Props) {
  return (
    <button
      type="button"
      class="button quiet"
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
